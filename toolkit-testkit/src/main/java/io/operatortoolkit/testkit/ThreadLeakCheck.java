package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/**
 * A JUnit extension that fails a test if a thread started during it is still alive 20 seconds after
 * it, and shows where that thread is.
 *
 * <p>It passes over the kit's threads and the shared ones of the JDK, fabric8 and the test
 * libraries. It cannot tell tests apart that run in parallel.
 */
public final class ThreadLeakCheck implements BeforeEachCallback, AfterEachCallback {
  private static final Namespace STORE = Namespace.create(ThreadLeakCheck.class);
  private static final Duration GRACE = Duration.ofSeconds(20);

  // Java 17 cannot close an HttpClient: its selector thread ends when the client is collected.
  private static final Pattern SHARED =
      Pattern.compile(
          "(HttpClient-\\d+-SelectorManager|ForkJoinPool\\.commonPool|CompletableFutureDelayScheduler"
              + "|process reaper|Keep-Alive-|Attach Listener|CachedSingleThreadScheduler"
              + "|junit-|awaitility).*");

  /** JUnit calls this, for {@code @ExtendWith(ThreadLeakCheck.class)}. */
  public ThreadLeakCheck() {}

  @Override
  public void beforeEach(ExtensionContext context) {
    context.getStore(STORE).put(Snapshot.class, Snapshot.take());
  }

  @Override
  public void afterEach(ExtensionContext context) throws InterruptedException {
    Snapshot before = context.getStore(STORE).remove(Snapshot.class, Snapshot.class);
    if (before != null) {
      before.checkNoNewThreads(GRACE);
    }
  }

  record Snapshot(Set<Thread> threads) {
    static Snapshot take() {
      return new Snapshot(Thread.getAllStackTraces().keySet());
    }

    void checkNoNewThreads(Duration grace) throws InterruptedException {
      long deadline = System.nanoTime() + grace.toNanos();
      var report = new StringBuilder();
      for (Thread thread : take().threads) {
        if (threads.contains(thread)
            || KitThreads.owns(thread)
            || SHARED.matcher(thread.getName()).matches()) {
          continue;
        }
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        if (thread.isAlive()) {
          report.append("\n").append(thread.getName());
          for (StackTraceElement frame : thread.getStackTrace()) {
            report.append("\n    at ").append(frame);
          }
        }
      }
      if (!report.isEmpty()) {
        throw new AssertionError("Threads outlived the test:" + report);
      }
    }
  }
}
