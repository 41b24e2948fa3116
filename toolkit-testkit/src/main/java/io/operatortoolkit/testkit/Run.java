package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a scenario, in a namespace of its own: the moves that the checks are made of. */
final class Run implements AutoCloseable {
  /** So many writes in one step, and all alike, are a loop. */
  private static final int LOOP = 100;

  private static final Duration BREATH = Duration.ofMillis(25);
  private static final String NUDGE = "{\"annotations\":{\"testkit.operatortoolkit.io/nudge\":%s}}";

  final Journal journal;
  private final Script script;
  private final TestNamespace namespace;
  private OperatorLife life;
  private Set<String> firstWatches;
  private int step;

  /** The operator counts as up once it watches those types. */
  Run(Script script, @Nullable Point point, Set<String> firstWatches) {
    this.script = script;
    this.firstWatches = firstWatches;
    this.namespace = script.plane.newNamespace();
    this.journal = new Journal(script, namespace, point);
    this.life = new OperatorLife(script.plane, namespace, journal);
  }

  OperatorLife life() {
    return life;
  }

  void take(int number) {
    step = number;
    journal.beginStep(number);
    if (number == 0) {
      script.givens.forEach(this::perform);
      learnSecrets();
      perform(unused -> life.start(script.starter));
    } else {
      perform(script.steps.get(number).action());
      learnSecrets();
    }
    journal.stir();
  }

  /** By the time of a report, a later step may have replaced a value that lives on in a copy. */
  private void learnSecrets() {
    script.secrets.learn(script.types.list("secrets", namespace.name()), journal.names);
  }

  void restart() {
    life.bury();
    life = new OperatorLife(script.plane, namespace, journal);
    perform(unused -> life.start(script.starter));
    journal.stir();
  }

  /** A later life is up once it watches what this one does now. */
  Set<String> noteWatches() {
    firstWatches = life.events().keySet();
    return firstWatches;
  }

  /**
   * Gives the operator a reason to reconcile, and none to write. Returns false if it found no way.
   */
  boolean nudge() {
    boolean any = script.nudge != null;
    if (script.nudge != null) {
      perform(script.nudge);
    } else {
      for (String type : life.events().keySet()) {
        for (Map<?, ?> object : script.types.list(type, namespace.name())) {
          Map<?, ?> metadata = ResourceTypes.metadata(object);
          String name = "/" + metadata.get("name");
          if (!journal.created.contains(type + name) && !metadata.containsKey("ownerReferences")) {
            String path = script.types.path(type, namespace.name()) + name;
            script.types.patchMetadata(path, NUDGE.formatted("\"" + step + "\""));
            any = true;
          }
        }
      }
    }
    journal.stir();
    return any;
  }

  private void perform(Scenario.Action action) {
    try {
      action.accept(namespace);
    } catch (Exception | AssertionError e) {
      AssertionError failure = failure(List.of("It threw " + e));
      failure.setStackTrace(e.getStackTrace()); // As a cause, its message would escape the hiding.
      throw failure;
    }
  }

  /**
   * Waits until the operator is up, has been idle for that long, and nothing is amiss.
   *
   * @param patience how long it may be idle while something is amiss
   * @param giveWay ends the wait early
   */
  void settle(
      Duration calm, Duration patience, Supplier<List<String>> amiss, BooleanSupplier giveWay) {
    long deadline = System.nanoTime() + Poll.PATIENCE.plus(patience).toNanos();
    for (long pause = 10; ; ) {
      checkConduct();
      if (giveWay.getAsBoolean()) {
        return;
      }
      boolean isLate = System.nanoTime() - deadline > 0;
      Duration idle = journal.idleFor();
      if (!life.isUp(firstWatches)) {
        if (isLate) {
          throw failure(List.of("The operator never read from its life's proxy " + firstWatches));
        }
      } else if (idle.compareTo(calm) >= 0 && idle.compareTo(BREATH) >= 0) {
        List<String> lines = amiss.get();
        boolean stayedIdle = journal.idleFor().compareTo(idle) >= 0;
        if (lines.isEmpty() && stayedIdle) {
          checkConduct();
          return;
        }
        if (!lines.isEmpty() && (isLate || (stayedIdle && idle.compareTo(patience) > 0))) {
          throw failure(lines);
        }
        pause = Math.min(pause * 2, 250);
      } else if (isLate) {
        throw failure(List.of("The operator never came to rest."));
      }
      Poll.sleep(pause);
    }
  }

  /** Waits for the end of the step, by what the user expects alone. */
  void converge(Duration calm) {
    Duration patience = script.undisturbedPatience();
    settle(Duration.ZERO, patience, this::unmet, () -> false);
    journal.stir(); // It may have yet to hear of what brought that about.
    settle(calm, patience, this::unmet, () -> false);
  }

  void awaitCalm(Duration calm) {
    settle(calm, script.patience, List::of, () -> false);
  }

  private void checkConduct() {
    String violation = journal.violation();
    if (violation != null) {
      throw failure(List.of(violation));
    }
    journal.attempts().stream()
        .collect(Collectors.groupingBy(write -> write, Collectors.counting()))
        .forEach(
            (write, count) -> {
              if (count >= LOOP && !write.endsWith("*")) {
                throw failure(List.of("The operator never comes to rest: it repeats " + write));
              }
            });
  }

  /** What the user expects of the current step, if it does not hold. */
  List<String> unmet() {
    try {
      script.steps.get(step).expected().accept(namespace);
      return List.of();
    } catch (Exception | AssertionError e) {
      return List.of("not as expected: " + (e instanceof AssertionError ? e.getMessage() : e));
    }
  }

  /** With those types in the namespace, or with all if null. */
  Snapshot snapshot(@Nullable Set<String> types) {
    Map<String, List<Map<?, ?>>> inside = new HashMap<>();
    if (types == null) {
      inside.putAll(script.types.listAll(namespace.name()));
    } else {
      types.forEach(type -> inside.put(type, script.types.list(type, namespace.name())));
    }
    Map<String, List<Map<?, ?>>> outside = new HashMap<>();
    journal.outsiders.forEach(
        (path, outsider) -> {
          Map<?, ?> object = script.types.get(path);
          if (object != null) {
            outside.computeIfAbsent(outsider.type(), type -> new ArrayList<>()).add(object);
          }
        });
    Map<String, Map<String, ?>> external = new HashMap<>();
    script.externals.forEach(
        (name, read) -> external.put(name, new HashMap<>(read.apply(namespace))));
    script.secrets.learn(inside.getOrDefault("secrets", List.of()), journal.names);
    script.secrets.learn(outside.getOrDefault("secrets", List.of()), journal.names);
    return new Snapshot(journal.names, inside, outside, external);
  }

  AssertionError failure(List<String> lines) {
    learnSecrets();
    var report = new StringBuilder("In step " + script.steps.get(step).name() + ":\n");
    lines.forEach(line -> report.append(line.strip().indent(2)));
    List<String> writes = journal.lastWrites();
    report.append(writes.isEmpty() ? "" : "The operator's last writes:\n");
    writes.forEach(write -> report.append(write.indent(2)));
    return new AssertionError(script.secrets.hideIn(report.toString()));
  }

  @Override
  public void close() {
    try (namespace) {
      life.bury();
      // No operator is left to take its finalizers off.
      for (String type : new HashSet<>(journal.writtenTypes)) {
        for (Map<?, ?> object : script.types.list(type, namespace.name())) {
          Map<?, ?> metadata = ResourceTypes.metadata(object);
          if (metadata.containsKey("finalizers")) {
            release(script.types.path(type, namespace.name()) + "/" + metadata.get("name"));
          }
        }
      }
      journal.outsiders.forEach(
          (path, outsider) -> {
            if (outsider.isCreated()) {
              release(path);
              script.types.delete(path);
            }
          });
    }
  }

  private void release(String path) {
    script.types.patchMetadata(path, "{\"finalizers\":null}");
  }
}
