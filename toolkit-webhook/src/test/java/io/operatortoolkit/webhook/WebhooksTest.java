package io.operatortoolkit.webhook;

import static io.operatortoolkit.webhook.Admission.Operation.CREATE;
import static io.operatortoolkit.webhook.Admission.Operation.DELETE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Endpoints;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.operatortoolkit.webhook.ConversionTest.TimerV1;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhooksTest {
  private final Webhooks none = Webhooks.named("shop");
  private final AdmissionWebhook<Pod> pods =
      AdmissionWebhook.of(Pod.class).defaulting(pod -> {}, CREATE);

  @Test
  void configurationsHaveTheHandlersPathsAndOperations() {
    Webhooks webhooks =
        none.add(pods)
            .add(
                AdmissionWebhook.of(Widget.class)
                    .validating(widget -> List.of())
                    .validating(widget -> List.of(), DELETE)
                    .selecting("a=b,c,!d,e!=f,g in (h,i)")
                    .failingOpen());
    var serialization = new KubernetesSerialization();

    String yaml =
        webhooks.configurations("ops").stream()
            .map(serialization::asYaml)
            .collect(Collectors.joining());

    assertThat(serialization.<Object>unmarshal(yaml))
        .isEqualTo(
            serialization.<Object>unmarshal(
                """
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: shop}
                webhooks:
                - name: mutate.pods.v1.core
                  admissionReviewVersions: [v1]
                  clientConfig: {service: {namespace: ops, name: shop, path: /mutate--v1-pod}}
                  failurePolicy: Fail
                  sideEffects: NoneOnDryRun
                  namespaceSelector:
                    matchExpressions:
                    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [ops]}
                  rules:
                  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: shop}
                webhooks:
                - name: validate.widgets.v1.webhook.example.com
                  admissionReviewVersions: [v1]
                  clientConfig:
                    service: {namespace: ops, name: shop, path: /validate-webhook-example-com-v1-widget}
                  failurePolicy: Ignore
                  sideEffects: NoneOnDryRun
                  objectSelector:
                    matchLabels: {a: b}
                    matchExpressions:
                    - {key: d, operator: DoesNotExist}
                    - {key: c, operator: Exists}
                    - {key: e, operator: NotIn, values: [f]}
                    - {key: g, operator: In, values: [h, i]}
                  rules:
                  - apiGroups: [webhook.example.com]
                    apiVersions: [v1]
                    resources: [widgets]
                    operations: [CREATE, UPDATE, DELETE]
                """));
  }

  @ParameterizedTest
  @ValueSource(classes = {ReplicaSet.class, Secret.class, Endpoints.class, EndpointSlice.class})
  void whatTheServerNeedsInOrderToStartIsExemptInItsNamespace(Class<? extends HasMetadata> type) {
    var configurations =
        none.add(AdmissionWebhook.of(type).defaulting(object -> {})).configurations("ops");

    assertThat(new KubernetesSerialization().asJson(configurations.get(0)))
        .contains("\"operator\":\"NotIn\",\"values\":[\"ops\"]");
  }

  @Test
  void mistakesInTheSetUpAreRefusedAtOnce() {
    var certificates = CertificateManager.forService("ops", "shop");

    assertThatThrownBy(() -> pods.selecting("size>3")).hasMessageContaining("\"size>3\"");
    assertThatThrownBy(() -> Webhooks.named("My Shop")).hasMessageContaining("\"My Shop\"");
    assertThatThrownBy(() -> none.add(AdmissionWebhook.of(Pod.class)))
        .hasMessageContaining("Pod has no functions");
    assertThatThrownBy(() -> none.add(pods).add(pods)).hasMessageContaining("a webhook already");
    assertThatThrownBy(() -> pods.defaulting(pod -> {}, DELETE)).hasMessageContaining("validate");
    assertThatThrownBy(() -> none.configurations(URI.create("http://a")))
        .hasMessageContaining("https://host:port");
    assertThatThrownBy(
            () ->
                ConversionWebhook.hub(Widget.class)
                    .spoke(TimerV1.class, (a, b) -> {}, (a, b) -> {}))
        .hasMessageContaining("no version of Widget.webhook.example.com");
    assertThatThrownBy(() -> WebhookServer.of(none).start()).hasMessageContaining("certificates()");
    assertThatThrownBy(() -> certificates.lifetimes(Duration.ofDays(1), Duration.ofDays(2)))
        .hasMessageContaining("at least as long");
    assertThatThrownBy(() -> CertificateManager.forHost("https://a:1", "ops", "tls"))
        .hasMessageContaining("\"https://a:1\"");
  }
}
