package io.operatortoolkit.webhook;

import static io.operatortoolkit.webhook.Admission.Operation.UPDATE;

import io.operatortoolkit.core.FieldError;
import java.util.List;
import java.util.Objects;

/** Code that docs/webhooks.md shows. */
final class Manual {
  private Manual() {}

  static AdmissionWebhook<Widget> widgets() {
    return AdmissionWebhook.of(Widget.class)
        .defaulting(
            widget -> {
              if (widget.getSpec().replicas == null) {
                widget.getSpec().replicas = 1;
              }
            })
        .validating(
            widget ->
                widget.getSpec().image == null
                    ? List.of(FieldError.required("spec.image"))
                    : List.of())
        .validating(
            (widget, admission) -> {
              Widget old = admission.oldObject().orElseThrow();
              return Objects.equals(old.getSpec().color, widget.getSpec().color)
                  ? List.of()
                  : List.of(FieldError.forbidden("spec.color", "cannot be changed"));
            },
            UPDATE);
  }
}
