package io.operatortoolkit.webhook;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class ObservedReviewsTest {
  private static final String MARKER = "hunter2-marker";

  private final InMemorySpanExporter spans = InMemorySpanExporter.create();
  private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  private final OpenTelemetry telemetry =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
          .build();

  @Test
  void eachReviewIsASpanWithItsVerdictAndNoSecretsValue(TestNamespace namespace) {
    var secrets =
        AdmissionWebhook.of(Secret.class)
            .validating(
                secret ->
                    switch (secret.getMetadata().getName()) {
                      case "throws" -> throw new IllegalStateException(MARKER);
                      case "denied" -> throw new TerminalException("Weak", MARKER + " is too weak");
                      default -> List.of();
                    });
    try (var installation =
            new Installation(namespace).configure(Installation.stamping(), secrets);
        var manager = installation.certificates().start(installation.admin);
        var server =
            WebhookServer.of(installation.webhooks())
                .address(Tls.ANY_PORT)
                .certificates(manager)
                .telemetry(telemetry)
                .start()) {
      Installation.await().untilAsserted(() -> assertThat(server.whyNotReady()).isEmpty());

      installation.routeTo(server);
      // Secrets in the server's own namespace are exempt, and this test has no other.
      installation
          .admin
          .resources(ValidatingWebhookConfiguration.class)
          .withName(installation.namespace)
          .edit(
              configuration -> {
                configuration
                    .getWebhooks()
                    .forEach(
                        webhook -> webhook.getNamespaceSelector().setMatchExpressions(List.of()));
                return configuration;
              });
      installation.catchUp();

      installation.admit();
      for (String name : List.of("throws", "denied")) {
        Secret secret =
            new SecretBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .addToStringData("a", MARKER)
                .build();
        assertThatThrownBy(() -> installation.admin.resource(secret).create())
            .hasMessageContaining("denied the request");
      }

      assertThat(span("mutate ConfigMap", "probe").getAttributes().toString())
          .contains("allowed=true", "patched=true", "dry_run=true", "CREATE");
      SpanData denied = span("validate Secret", "denied");
      assertThat(denied.getAttributes().toString()).contains("allowed=false", "denial=Forbidden");
      assertThat(denied.getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
      assertThat(span("validate Secret", "throws").getStatus().getStatusCode())
          .isEqualTo(StatusCode.ERROR);
      assertThat(spans.getFinishedSpanItems().toString()).doesNotContain(MARKER);
      assertThat(sum("controller_runtime_webhook_panics_total", "")).isEqualTo(1);
      Installation.await()
          .untilAsserted(
              () ->
                  assertThat(
                          sum(
                              "controller_runtime_webhook_requests_total",
                              "200\", webhook=\"/validate--v1-secret"))
                      .isEqualTo(2));
    }
  }

  private SpanData span(String name, String object) {
    return spans.getFinishedSpanItems().stream()
        .filter(
            span ->
                span.getName().equals(name)
                    && object.equals(span.getAttributes().get(stringKey("object.name"))))
        .findFirst()
        .orElseThrow();
  }

  private long sum(String name, String labels) {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals(name))
        .flatMap(metric -> metric.getLongSumData().getPoints().stream())
        .filter(point -> point.getAttributes().toString().contains(labels))
        .mapToLong(LongPointData::getValue)
        .sum();
  }
}
