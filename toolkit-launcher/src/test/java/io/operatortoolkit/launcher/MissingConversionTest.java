package io.operatortoolkit.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.timer.ReportingTimerOperator;
import com.example.timer.TimerOperator;
import com.example.timer.TimerOperator.Minutes;
import com.example.timer.TimerOperator.TimerV1;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.harness.Wait;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import io.operatortoolkit.testkit.WebhookRoute;
import io.operatortoolkit.webhook.internal.tls.Issuer;
import io.operatortoolkit.webhook.internal.tls.KeyedCertificate;
import io.operatortoolkit.webhook.internal.tls.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The operator converts a kind, but its CRD does not ask for that. One object is still in v1. */
@ExtendWith(ControlPlaneExtension.class)
@Tag("slow")
class MissingConversionTest {
  private static final String CRD_NAME = "timers.launcher.example.com";
  private static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: timers.launcher.example.com}
      spec:
        group: launcher.example.com
        scope: Namespaced
        names: {kind: Timer, plural: timers}
        versions:
        - name: v1
          served: true
          storage: %s
          schema:
            openAPIV3Schema:
              type: object
              properties: {spec: {type: object, properties: {minutes: {type: integer}}}}
        - name: v2
          served: true
          storage: %s
          schema:
            openAPIV3Schema:
              type: object
              properties: {spec: {type: object, properties: {seconds: {type: integer}}}}
      """;

  private final ControlPlane plane;
  private final String namespace;
  private final KubernetesClient admin;
  private final Account account;
  private final Path home;
  private final Programs programs;

  MissingConversionTest(ControlPlane plane, TestNamespace namespace, @TempDir Path home) {
    this.plane = plane;
    this.namespace = namespace.name();
    this.admin = namespace.client();
    this.account = namespace.account("timer").grant("*", CRD_NAME, "events");
    this.home = home;
    this.programs = new Programs(home);
  }

  @BeforeEach
  void storeAnObjectInTheOldVersion() throws IOException {
    plane.installCrds(CRD.formatted(true, false));
    var timer = new TimerV1();
    timer.getMetadata().setName("a");
    timer.setSpec(new Minutes(3));
    admin.resource(timer).create();
    applyCrd(Files.writeString(home.resolve(CRD_NAME + "-v1.yml"), CRD.formatted(false, true)));
  }

  @AfterEach
  void stop() {
    programs.close();
    removeConversion();
    crd().delete();
    Wait.until("the CRD is gone", Wait.PATIENCE, () -> crd().get() == null);
  }

  @Test
  void theKindIsLeftAloneUntilTheBuildsCrdIsAppliedAndAgainOnceTheConversionIsRemoved() {
    account
        .grant("*", "secrets")
        .grantClusterWide(
            "get,list,watch,patch",
            "mutatingwebhookconfigurations.admissionregistration.k8s.io",
            "customresourcedefinitions.apiextensions.k8s.io");
    OperatorProcess operator = start();
    assertIsRefused(operator);

    TimerOperator.webhooks().writeConversions(home, namespace);
    applyCrd(home.resolve(CRD_NAME + "-v1.yml"));
    operator.await(
        "it has put the bundle in",
        () ->
            crd().require().getSpec().getConversion().getWebhook().getClientConfig().getCaBundle()
                != null);
    WebhookRoute.open(plane, namespace, "timer-webhook", operator.webhookPort());
    operator.awaitReady().await("it has written", () -> labels().containsKey("seen"));
    assertThat(timer().require().getSpec()).isEqualTo(new Minutes(3));
    assertThat(operator.log()).doesNotContain("seconds=0");

    removeConversion();
    operator.await("it notices", () -> operator.probe("/readyz/conversion").code() == 503);
    account.clearRequests();
    timer().patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"labels\": null}}");
    awaitRefusedWatch(operator);
    assertThat(account.writes()).noneMatch(write -> write.resource().equals("timers"));
  }

  @Test
  void withCertificateFilesAndNoRightToReadTheCrdTheObjectsShowIt() throws IOException {
    KeyedCertificate ca = Issuer.newCa(Instant.now(), Duration.ofDays(1));
    KeyedCertificate served =
        Issuer.newServing(ca, List.of("localhost"), Instant.now(), Duration.ofDays(1));
    Files.writeString(home.resolve("tls.crt"), Pem.text(served.chain()));
    Files.writeString(home.resolve("tls.key"), Pem.text(served.key()));

    OperatorProcess operator = start("--webhook-cert-path=" + home);

    assertIsRefused(operator);
    assertThat(operator.log()).contains("Grant get, list and watch");
  }

  private void assertIsRefused(OperatorProcess operator) {
    awaitRefusedWatch(operator);
    assertThat(timer().require().getSpec()).isEqualTo(new Minutes(3));
    assertThat(account.writes()).noneMatch(write -> write.resource().equals("timers"));
    assertThat(operator.log()).doesNotContain("Reconciling");
    assertThat(operator.probe("/readyz/conversion").body()).contains(CRD_NAME, "spec.conversion");
  }

  private void awaitRefusedWatch(OperatorProcess operator) {
    operator.await(
        "its watch is refused, or it has written",
        () ->
            labels().containsKey("seen")
                || operator.probe("/readyz/caches").body().contains("no conversion webhook"));
  }

  private OperatorProcess start(String... flags) {
    return programs.start(
        ReportingTimerOperator.class.getName(),
        Map.of(
            "KUBECONFIG",
            account.kubeconfig().toString(),
            "WATCH_NAMESPACE",
            namespace,
            "WEBHOOK_BIND_ADDRESS",
            "127.0.0.1:0"),
        flags);
  }

  private void applyCrd(Path file) {
    plane.kubectl("apply", "--server-side", "--force-conflicts", "-f", file.toString());
  }

  private void removeConversion() {
    crd().patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"conversion\": null}}");
  }

  private Map<String, String> labels() {
    return timer().require().getMetadata().getLabels();
  }

  private Resource<TimerV1> timer() {
    return admin.resources(TimerV1.class).withName("a");
  }

  private Resource<CustomResourceDefinition> crd() {
    return admin.resources(CustomResourceDefinition.class).withName(CRD_NAME);
  }
}
