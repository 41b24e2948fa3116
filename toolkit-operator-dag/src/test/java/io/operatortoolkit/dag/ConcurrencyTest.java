package io.operatortoolkit.dag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.operatortoolkit.dag.OperandOutcome.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ConcurrencyTest {
  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final List<String> calls = new CopyOnWriteArrayList<>();

  @AfterEach
  void stopThePool() throws InterruptedException {
    pool.shutdownNow();
    assertThat(pool.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void anOperandStartsWithoutWaitingForOthersOfTheLevelBefore() throws Exception {
    CountDownLatch ensured = new CountDownLatch(1);
    CountDownLatch deleted = new CountDownLatch(1);
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              g.operand("slow")
                  .ensureVoid(c -> ensured.await())
                  .delete(c -> deleted.await(60, TimeUnit.SECONDS));
              var quick =
                  g.operand("quick")
                      .ensure(c -> 1)
                      .delete(
                          c -> {
                            deleted.countDown();
                            return true;
                          });
              g.operand("next").requires(quick).ensureVoid(c -> ensured.countDown());
            });

    assertThat(graph.parallel(pool).run("shop").isDone()).isTrue();
    assertThat(graph.parallel(pool).cleanUp("shop").isDone()).isTrue();
  }

  @Test
  void anInterruptedRunReturnsOnlyAfterItsOperandsAndStartsNoMore() throws Exception {
    Semaphore progress = new Semaphore(0);
    Semaphore mayReturn = new Semaphore(0);
    IOException failure = new IOException("cut off");
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              var stubborn =
                  g.operand("stubborn")
                      .ensureVoid(
                          c -> {
                            for (int i = 0; i < 2; i++) {
                              progress.release();
                              assertThatThrownBy(ConcurrencyTest::block)
                                  .isInstanceOf(InterruptedException.class);
                            }
                            progress.release();
                            mayReturn.acquireUninterruptibly();
                            Thread.currentThread().interrupt();
                            calls.add("stubborn returns");
                            throw failure;
                          });
              g.operand("queued").ensure(c -> calls.add("queued"));
              g.operand("dependent").requires(stubborn).ensure(c -> calls.add("dependent"));
            });
    BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    FutureTask<GraphOutcome> run = new FutureTask<>(() -> graph.parallel(tasks::add).run("shop"));
    Thread caller = new Thread(run);
    caller.start();
    Runnable first = tasks.take();
    Runnable queued = tasks.take();
    Future<Boolean> leftInterrupted =
        pool.submit(
            () -> {
              first.run();
              return Thread.interrupted();
            });

    // The second interruption reaches the operand only if the caller is still waiting for it.
    for (int i = 0; i < 2; i++) {
      progress.acquire();
      caller.interrupt();
    }
    progress.acquire();
    assertThat(run).isNotDone();
    mayReturn.release();
    caller.join();
    queued.run();

    assertThatThrownBy(run::get)
        .cause()
        .isInstanceOf(InterruptedException.class)
        .hasSuppressedException(failure);
    assertThat(calls).containsExactly("stubborn returns");
    assertThat(tasks).isEmpty();
    assertThat(leftInterrupted.get()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"before", "condition", "thrown", "wrapped"})
  void aSerialRunStopsHoweverTheInterruptionShows(String how) {
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              g.operand("a")
                  .ensureVoid(
                      c -> {
                        interruptIf(how.equals("thrown"));
                        if (how.equals("wrapped")) {
                          Thread.currentThread().interrupt();
                          throw new IllegalStateException("as fabric8 reports it");
                        }
                      })
                  .wantedWhen(c -> interruptIf(how.equals("condition")))
                  .delete(c -> true);
              g.operand("b").ensure(c -> calls.add("b"));
            });
    if (how.equals("before")) {
      Thread.currentThread().interrupt();
    }

    assertThatThrownBy(() -> graph.run("shop")).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(calls).isEmpty();
  }

  @Test
  void aRunEndsWhenItsExecutorIsShutDownUnderIt() throws Exception {
    ExecutorService single = Executors.newSingleThreadExecutor();
    CountDownLatch busyWithOneQueued = new CountDownLatch(3);
    Executor counting =
        task -> {
          single.execute(task);
          busyWithOneQueued.countDown();
        };
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              g.operand("a")
                  .ensureVoid(
                      c -> {
                        busyWithOneQueued.countDown();
                        block();
                      });
              g.operand("dropped").ensure(c -> 1);
            });
    Future<GraphOutcome> run = pool.submit(() -> graph.parallel(counting).run("shop"));

    busyWithOneQueued.await();
    assertThat(single.shutdownNow()).hasSize(1);

    assertThatThrownBy(run::get).cause().hasMessage("Operand \"a\" was interrupted");
    assertThat(single.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void aRejectedOperandFailsAndHoldsBackItsDependents() throws Exception {
    OperandGraph<String> graph =
        OperandGraph.of(g -> g.operand("b").requires(g.operand("a").ensure(c -> 1)).ensure(c -> 1));
    pool.shutdown();

    GraphOutcome outcome = graph.parallel(pool).run("shop");

    assertThat(outcome.errors()).singleElement().isInstanceOf(RejectedExecutionException.class);
    assertThat(outcome.operand("b").state()).isEqualTo(State.BLOCKED);
  }

  @Test
  void simultaneousRunsOfOneGraphKeepTheirResultsApart() throws Exception {
    CountDownLatch allInside = new CountDownLatch(8);
    OperandGraph<Integer> graph =
        OperandGraph.of(
            g ->
                g.operand("a")
                    .ensure(number -> number)
                    .readyWhen(
                        (c, number) -> {
                          allInside.countDown();
                          allInside.await();
                          return Verdict.waiting("run " + number);
                        }));
    List<Callable<GraphOutcome>> runs = new ArrayList<>();
    IntStream.range(0, 8).forEach(i -> runs.add(() -> graph.parallel(pool).run(i)));

    List<Future<GraphOutcome>> outcomes = pool.invokeAll(runs);

    for (int i = 0; i < 8; i++) {
      assertThat(outcomes.get(i).get().summary()).isEqualTo("Waiting for a: run " + i);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChainOfTenThousandRunsBlocksAndIsRemoved(boolean parallel) throws Exception {
    List<Integer> ensured = new ArrayList<>();
    List<Integer> deleted = new ArrayList<>();
    OperandGraph<String> serial =
        OperandGraph.of(
            g -> {
              Operand<String, ?> last =
                  g.operand("root")
                      .ensure(c -> 1)
                      .wantedWhen(c -> !c.equals("unwanted"))
                      .readyWhen((c, r) -> Verdict.of(c.equals("ready"), "starting"))
                      .delete(c -> true);
              for (int i = 1; i < 10_000; i++) {
                int n = i;
                last =
                    g.operand("link " + n)
                        .requires(last)
                        .ensure(c -> ensured.add(n))
                        .delete(c -> deleted.add(-n));
              }
            });
    OperandGraph<String> graph = parallel ? serial.parallel(pool) : serial;

    GraphOutcome blocked = graph.run("slow");
    assertThat(blocked.summary()).isEqualTo("Waiting for root: starting");
    assertThat(blocked.toMermaid()).contains("n9998 --> n9999");
    assertThat(graph.run("ready").summary()).isEqualTo("10000 operands are ready");
    assertThat(ensured).hasSize(9_999).isSorted();
    assertThat(graph.run("unwanted").isDone()).isTrue();
    assertThat(deleted).hasSize(9_999).isSorted();
    deleted.clear();
    assertThat(graph.cleanUp("ready").isDone()).isTrue();
    assertThat(deleted).hasSize(9_999).isSorted();
  }

  private static void block() throws InterruptedException {
    new CountDownLatch(1).await();
  }

  private static boolean interruptIf(boolean condition) throws InterruptedException {
    if (condition) {
      throw new InterruptedException();
    }
    return true;
  }
}
