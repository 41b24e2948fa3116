package io.operatortoolkit.rbac;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One JVM's part in recording a suite. After each test class it adds what it has to the ledger.
 * Whichever class completes the ledger, in whichever JVM, gets the verdict on the whole file.
 */
final class SuiteRecording {
  private static final Logger LOG = LoggerFactory.getLogger(RbacExtension.class);
  private static final String ADVICE =
      "To rewrite the file, run all tests with -D"
          + RbacExtension.UPDATE
          + ". Add a rule that no test can reach with RoleLayout.allow.";

  private final RbacRecorder recorder = new RbacRecorder();
  private final Path file;
  private final RoleLayout layout;
  private final Suite suite;
  private final String run;
  private final boolean update;
  private final Set<String> finished = new HashSet<>();
  private final Set<String> spoiled = new HashSet<>();
  private final Set<Sighting> checked = new HashSet<>();
  private final Set<String> warned = new HashSet<>();

  SuiteRecording(Path file, RoleLayout layout, Suite suite, Optional<String> run, boolean update) {
    this.file = file;
    this.layout = layout;
    this.suite = suite;
    this.run = run.orElseGet(suite::runName);
    this.update = update;
  }

  RbacRecorder recorder() {
    return recorder;
  }

  boolean knows(String test) {
    return suite.tests().contains(test);
  }

  synchronized void finished(String test) {
    finished.add(test);
  }

  /** The test, or one of its invocations, failed or was skipped: it may not have reached all. */
  synchronized void spoiled(String test) {
    spoiled.add(test);
  }

  /** Only the tests of the class that has ended count: another's may have invocations to come. */
  synchronized void settle(String endedClass, boolean endedWell) throws IOException {
    Set<Sighting> fresh = new HashSet<>(recorder.sightings());
    fresh.removeAll(checked);
    checked.addAll(fresh);
    List<String> passed =
        finished.stream()
            .filter(
                test -> endedWell && test.startsWith(endedClass + ".") && !spoiled.contains(test))
            .toList();
    try (Ledger ledger = Ledger.open(suite.buildFile(".ledger"), run)) {
      ledger.add(fresh, passed);
      List<String> awaited =
          suite.tests().stream().filter(test -> !ledger.passed().contains(test)).toList();
      boolean complete = awaited.isEmpty();
      RbacManifest all = RbacManifest.of(layout, ledger.sightings());
      Files.writeString(suite.buildFile(".txt"), verdict(awaited) + "\n" + all.explain());
      all.warnings().stream()
          .filter(warned::add)
          .forEach(warning -> LOG.warn("{}: {}", file, warning));
      if (!complete) {
        LOG.info(
            "Unused rules in {} are looked for once {} more tests have passed, such as {}",
            file,
            awaited.size(),
            Suite.shortName(awaited.get(0)));
      }
      if (complete && ledger.sightings().isEmpty()) {
        // An update would empty the file, and from then on no check could fail.
        throw new AssertionError(
            ("All tests for %s have passed, but no request was recorded. Run the operator on"
                    + " RbacRecorder's client, interceptor or proxy, and give that the config that"
                    + " the operator connects with.")
                .formatted(file));
      }
      RoleFile committed = RoleFile.read(file, layout);
      if (update) {
        committed.update(all, complete);
      } else {
        // Until the end, a class answers only for its own requests.
        committed.check(complete ? all : RbacManifest.of(layout, fresh), complete, ADVICE);
      }
    }
  }

  /** No class knows that it is a run's last, so a run that stays partial can only leave word. */
  private static String verdict(List<String> awaited) {
    return awaited.isEmpty()
        ? "Complete run: every test has passed.\n"
        : "Partial run: unused rules were not looked for, because these tests have not passed:\n"
            + awaited.stream()
                .map(test -> "    " + Suite.shortName(test) + "\n")
                .collect(joining());
  }
}
