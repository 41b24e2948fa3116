package com.example.timer;

import io.operatortoolkit.launcher.Launcher;
import io.operatortoolkit.webhook.CertificateManager;
import io.operatortoolkit.webhook.Webhooks;

/** Keeps its certificate in a Secret of its own choosing. */
public final class RenamedTimerOperator {
  private RenamedTimerOperator() {}

  public static void main(String[] args) {
    Webhooks webhooks = TimerOperator.webhooks();
    Launcher.named("timer")
        .webhooks(operator -> webhooks)
        .webhookCertificates(
            operator ->
                CertificateManager.forService(operator.namespace(), webhooks.name())
                    .secret("serving-cert")
                    .injectInto(webhooks))
        .run(args, operator -> {});
  }
}
