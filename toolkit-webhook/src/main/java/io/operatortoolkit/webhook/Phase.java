package io.operatortoolkit.webhook;

import io.operatortoolkit.webhook.Admission.Operation;
import java.util.List;
import java.util.Locale;

/** The two rounds of admission, each with its own path and its own configuration. */
enum Phase {
  MUTATE,
  VALIDATE;

  /** As controller-runtime names it, so that existing configurations keep working. */
  String path(Kind kind) {
    return String.join(
            "-", "/" + name(), kind.group().replace('.', '-'), kind.version(), kind.kind())
        .toLowerCase(Locale.ROOT);
  }

  /** The operations that the webhook has functions for in this round. */
  List<Operation> operations(AdmissionWebhook<?> webhook) {
    List<? extends AdmissionWebhook.Step<?>> steps =
        this == MUTATE ? webhook.defaulters : webhook.validators;
    return steps.stream().flatMap(step -> step.operations().stream()).distinct().sorted().toList();
  }
}
