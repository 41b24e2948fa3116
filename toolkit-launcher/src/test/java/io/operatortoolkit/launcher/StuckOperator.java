package io.operatortoolkit.launcher;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Result;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** Its reconciles never end, and ignore their interrupt. */
public final class StuckOperator {
  private StuckOperator() {}

  public static void main(String[] args) {
    var stuck =
        Controller.of(ConfigMap.class)
            .reconcile(
                (map, context) -> {
                  LoggerFactory.getLogger(StuckOperator.class).info("Stuck for good");
                  return new CompletableFuture<Result>().join();
                });
    Launcher.named("stuck")
        .lease("gate.example.com")
        .configure(settings -> settings.shutdownGrace(Duration.ofMillis(300)))
        .run(args, operator -> operator.add(stuck));
  }
}
