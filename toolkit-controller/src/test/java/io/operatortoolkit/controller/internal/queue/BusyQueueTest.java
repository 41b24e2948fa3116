package io.operatortoolkit.controller.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.controller.Rig;
import io.operatortoolkit.controller.Runs;
import io.operatortoolkit.controller.Widget;
import io.operatortoolkit.core.ObjectKey;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BusyQueueTest extends Rig {
  @Test
  @Tag("slow")
  void aNewObjectGoesAheadOfTheBacklogWhichHotObjectsCannotStarve() {
    int all = 2000;
    int hot = 50;
    IntStream.range(0, all).parallel().forEach(i -> create(configMap("c" + i, "", "counted=yes")));
    Semaphore steps = new Semaphore(0);
    AtomicReference<Runnable> churn = new AtomicReference<>();
    Controller<ConfigMap> controller =
        Controller.of(ConfigMap.class)
            .selecting("counted")
            .workers(1)
            .reconcile(
                (map, context) -> {
                  steps.acquire();
                  churn.get().run();
                  return runs.note(context, "");
                });
    Runs sentry = new Runs();
    Operator operator =
        start(
            controller,
            // It shares the watch, so what it has seen is in the other's queue too.
            Controller.of(ConfigMap.class)
                .named("sentry")
                .selecting("counted")
                .reconcile((map, context) -> sentry.note(context, "")));
    churn.set(
        () ->
            IntStream.range(0, hot)
                .forEach(
                    i ->
                        operator.wake(
                            controller, new ObjectKey(namespace.name(), "c" + i), "hot")));
    steps.release(100);
    eventually(() -> assertThat(runs.all()).hasSize(100));

    create(configMap("new", "", "counted=yes"));
    sentry.await("new", "");
    steps.release(4 * all);

    eventually(() -> assertThat(runs.all()).hasSize(100 + 4 * all));
    List<String> order = runs.all().stream().map(Runs.Run::name).toList();
    assertThat(order.indexOf("new")).isBetween(100, 100 + 2 * hot);
    assertThat(new HashSet<>(order)).hasSize(all + 1);
    churn.set(() -> {});
    steps.release(all);
  }

  @Test
  void noFailureErrorOrHangCostsTheOtherKeysTheirWorkers() {
    CountDownLatch never = new CountDownLatch(1);
    List.of("flaky", "error", "stuck").forEach(name -> create(Widget.of(name, name)));
    start(
        settings()
            .backoff(Duration.ofMillis(1), Duration.ofMillis(50))
            .slowReconcile(Duration.ofSeconds(1))
            .shutdownGrace(Duration.ofMillis(100)),
        Controller.of(Widget.class)
            .workers(2)
            .reconcile(
                (widget, context) -> {
                  String text = widget.getSpec().text;
                  if (text.equals("stuck")) {
                    never.await();
                  } else if (text.equals("error")) {
                    runs.note(context, "thrown");
                    Thread.currentThread().interrupt();
                    throw new StackOverflowError("deep");
                  } else if (text.equals("flaky") && runs.of("flaky").size() < 30) {
                    runs.note(context, "failed");
                    throw new IllegalStateException("the dependency is down");
                  }
                  return runs.note(context, "fine");
                }));

    assertThat(runs.await("flaky", "fine").cause()).isEqualTo("retry 30");
    eventually(
        () ->
            assertThat(logs(Level.WARN))
                .anyMatch(
                    line ->
                        line.contains("/stuck by widget has been running for 1s")
                            && line.contains("CountDownLatch.await")));
    assertThat(runs.of("error")).hasSizeGreaterThan(1);
    assertThat(awaitEvent("error", "ReconcileFailed").getMessage()).contains("StackOverflowError");
    create(Widget.of("later", "later"));
    runs.await("later", "fine");
  }
}
