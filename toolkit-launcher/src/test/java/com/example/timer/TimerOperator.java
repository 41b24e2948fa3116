package com.example.timer;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.harness.Wait;
import io.operatortoolkit.launcher.Launcher;
import io.operatortoolkit.webhook.AdmissionWebhook;
import io.operatortoolkit.webhook.ConversionWebhook;
import io.operatortoolkit.webhook.Webhooks;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator whose cache needs its own conversion, and whose lease its own admission. */
@SuppressWarnings("serial")
public final class TimerOperator {
  private static final Logger log = LoggerFactory.getLogger(TimerOperator.class);

  public record Minutes(int minutes) {}

  public record Seconds(int seconds) {}

  @Group("launcher.example.com")
  @Version("v1")
  @Kind("Timer")
  public static class TimerV1 extends CustomResource<Minutes, Void> implements Namespaced {}

  @Group("launcher.example.com")
  @Version("v2")
  @Kind("Timer")
  public static class TimerV2 extends CustomResource<Seconds, Void> implements Namespaced {}

  private TimerOperator() {}

  public static void main(String[] args) {
    Launcher.named("timer")
        .webhooks(operator -> webhooks())
        .run(args, operator -> operator.add(controller()));
  }

  public static Webhooks webhooks() {
    return Webhooks.named("timer-webhook")
        .add(AdmissionWebhook.of(Lease.class).defaulting(TimerOperator::admit))
        .add(
            ConversionWebhook.hub(TimerV2.class)
                .spoke(
                    TimerV1.class,
                    (v1, hub) -> hub.setSpec(new Seconds(v1.getSpec().minutes() * 60)),
                    (hub, v1) -> v1.setSpec(new Minutes(hub.getSpec().seconds() / 60))));
  }

  private static void admit(Lease lease) {
    String gate = lease.getMetadata().getAnnotations().get("wait-for-file");
    if (gate != null) {
      log.info("Admission is waiting");
      Wait.until("the file exists", Wait.PATIENCE, () -> Files.exists(Path.of(gate)));
    }
    lease.getMetadata().getLabels().put("admitted", "yes");
  }

  private static Controller<TimerV2> controller() {
    return Controller.of(TimerV2.class)
        .reconcile(
            (timer, context) -> {
              log.info("Reconciled {} seconds", timer.getSpec().seconds());
              return Result.done();
            });
  }
}
