package io.operatortoolkit.testkit;

import static io.operatortoolkit.testkit.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.operatortoolkit.testkit.internal.binaries.BinaryPaths;
import io.operatortoolkit.testkit.internal.host.Disk;
import io.operatortoolkit.testkit.internal.host.ThreadCensus;
import io.operatortoolkit.testkit.internal.host.Workspace;
import io.operatortoolkit.testkit.internal.plane.Servers;
import io.operatortoolkit.testkit.internal.support.Poll;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifecycleTest {
  @TempDir Path scratch;

  private Process launch(Path log) throws IOException {
    String withoutJunit =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.contains("junit"))
            .collect(Collectors.joining(File.pathSeparator));
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            withoutJunit,
            PlainProgram.class.getName())
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start();
  }

  private static Path awaitDirectory(Process program, Path log) {
    Pattern line = Pattern.compile("directory=(.*)\n");
    eventually().until(() -> line.matcher(Disk.read(log)).find() || !program.isAlive());
    var match = line.matcher(Disk.read(log));
    assertThat(match.find()).as(Disk.read(log)).isTrue();
    return Path.of(match.group(1));
  }

  /** An orphan stays a zombie, without a command, where no init process reaps it. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  @Test
  @Tag("slow")
  void twoStartAtOnceAndLeaveNothingWhetherClosedOrKilled() throws Exception {
    Path closedLog = scratch.resolve("closed.log");
    Path killedLog = scratch.resolve("killed.log");
    Process closed = launch(closedLog);
    Process killed = launch(killedLog);
    try {
      Path closedDirectory = awaitDirectory(closed, closedLog);
      Path killedDirectory = awaitDirectory(killed, killedLog);
      List<ProcessHandle> orphans = killed.descendants().toList();
      assertThat(orphans)
          .map(each -> new File(each.info().command().orElse("")).getName())
          .contains("etcd", "kube-apiserver", "kube-controller-manager", "tail");

      // The handle only sends the signal, while Process would also close the program's input.
      killed.toHandle().destroyForcibly();
      closed.getOutputStream().close();

      eventually().until(() -> orphans.stream().noneMatch(LifecycleTest::runs));
      assertThat(killedDirectory).doesNotExist();
      assertThat(closed.waitFor(Poll.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(Disk.read(closedLog)).contains("children=0");
      assertThat(closedDirectory).doesNotExist();
    } finally {
      closed.destroyForcibly();
      killed.destroyForcibly();
    }
  }

  @Test
  void aServerThatRefusesAFlagOfTheCallersShowsItsLog() throws IOException {
    Path broken =
        Fixtures.program(
            scratch.resolve("kube-apiserver"), "for last; do :; done; echo no flag $last; exit 3");
    Path idle = Fixtures.program(scratch.resolve("etcd"), "exec /bin/sleep 600");
    try (var workspace = new Workspace(scratch, "plane");
        var servers =
            new Servers(new BinaryPaths(idle, broken, idle, idle), workspace, List.of("--odd"))) {
      assertThatThrownBy(servers::start)
          .hasMessage("kube-apiserver exited with status 3:\nno flag --odd");
    }
  }

  @Test
  void aServerThatIsTooOldIsRefusedByItsPath() throws IOException {
    Path old = Fixtures.program(scratch.resolve("kube-apiserver"), "echo Kubernetes v1.24.3");
    try (var workspace = new Workspace(scratch, "plane");
        var servers = new Servers(new BinaryPaths(old, old, old, old), workspace, List.of())) {
      assertThatThrownBy(servers::start)
          .hasMessageStartingWith(old + " is 1.24.3, but the test kit needs Kubernetes 1.25");
    }
  }

  @Test
  void aLeakedThreadIsNamedUntilItEnds() throws InterruptedException {
    var before = ThreadCensus.take();
    var stop = new CompletableFuture<Void>();
    new Thread(stop::join, "forgotten").start();

    assertThatThrownBy(() -> before.checkNoNewThreads(Duration.ofMillis(10)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("forgotten");

    stop.complete(null);
    before.checkNoNewThreads(Poll.PATIENCE);
  }
}
