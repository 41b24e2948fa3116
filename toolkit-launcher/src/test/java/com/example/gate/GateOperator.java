package com.example.gate;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.launcher.Flag;
import io.operatortoolkit.launcher.Launcher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Uses all of the launcher's settings. Its reconciles wait until a file exists. */
public final class GateOperator {
  private GateOperator() {}

  public static void main(String[] args) {
    Flag<Path> gate = Flag.of("gate-file", "open", "Reconciles wait for this file.", Path::of);
    Flag<String> token = Flag.text("failover-token", "", "For a kubeconfig without credentials.");

    Launcher.named("gate")
        .lease("gate.example.com")
        .defaults("--zap-devel=false", "--leader-elect")
        .flag(gate)
        .flag(token)
        .fallbackToken(token)
        .refusingShards("there is only one gate")
        .configure(settings -> settings.shutdownGrace(Duration.ofMinutes(5)))
        .run(args, operator -> operator.add(controller(gate.get())));
  }

  private static Controller<ConfigMap> controller(Path gate) {
    if (Files.isDirectory(gate)) {
      throw new IllegalStateException("The gate is a directory");
    }
    return Controller.of(ConfigMap.class)
        .selecting("gated")
        .reconcile(
            (map, context) -> {
              LoggerFactory.getLogger("org.example.Library").debug("Library detail");
              java.util.logging.Logger.getLogger("org.example.Library").info("Library news");
              LoggerFactory.getLogger(GateOperator.class).debug("Waiting at the gate");
              while (!Files.exists(gate)) {
                Thread.sleep(20);
              }
              context.edit(map, copy -> copy.getData().put("passed", "true"));
              return Result.done();
            });
  }
}
