package io.operatortoolkit.declarative;

import static io.operatortoolkit.declarative.Samples.manifests;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.core.NotOursException;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.testkit.Fault;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApplyTest extends ClusterFixture {
  private static final String SERVICE =
      "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: %s}}";

  @Test
  void aSecondApplyWritesNothingEvenAfterARestart() {
    String generated =
        Samples.tree("secretGenerator: [{name: a, literals: [long=" + "x".repeat(200) + "]}]")
            .render()
            .toYaml();
    String[] objects = {generated, deployment("web", "nginx:1"), SERVICE.formatted("[{port: 80}]")};
    assertThat(apply(objects).changed()).isTrue();
    account.clearRequests();

    assertThat(APP.apply(clientOf(owner), manifests(objects)).changed()).isFalse();

    assertThat(account.writes()).isEmpty();
  }

  @Test
  void readinessNamesTheObjectThatIsNotReadyAndWhy() {
    Fault failing = namespace.keepPodsFailing(pod -> true);

    InstallOutcome outcome = apply(secret("a"), deployment("web", "nginx:1"));

    assertThat(outcome.isReady()).isFalse();
    assertThat(outcome.objects().get(named("Secret", "a")).isReady()).isTrue();
    assertThat(outcome.message())
        .isEqualTo(
            named("Deployment", "web")
                + ": "
                + outcome.objects().get(named("Deployment", "web")).message());
    failing.lift();
    eventually()
        .untilAsserted(
            () ->
                assertThat(apply(secret("a"), deployment("web", "nginx:1")).message())
                    .isEqualTo("2 of 2 objects ready"));
  }

  @Test
  void aTreeInTheWorstOrderIsAppliedInOneRunAndDeletedInReverse() {
    String home = namespace.name() + "-home";
    Installation installation = APP.in(home);
    CarefulClient unowned = CarefulClient.of(proxy.client(account), "test-operator");
    Manifests manifests =
        Samples.tree(
                "resources: [a.yaml]\nsortOptions: {order: fifo}",
                "a.yaml",
                String.join("\n---\n", widget("w"), secret("a"), crd(), namespaceNamed(home)))
            .render();

    assertThat(installation.apply(unowned, manifests).objects().keySet())
        .containsExactly(
            "Namespace " + home,
            "CustomResourceDefinition widgets." + group(),
            "Secret " + home + "/a",
            "Widget " + home + "/w");
    assertThat(
            admin
                .genericKubernetesResources(group() + "/v1", "Widget")
                .inNamespace(home)
                .withName("w")
                .get())
        .isNotNull();

    eventually().until(() -> installation.delete(unowned));
    assertThat(deletes())
        .containsExactly("widgets", "secrets", "customresourcedefinitions", "configmaps");
  }

  @Test
  void aKindThatIsNotServedFailsTheRunAfterTheOthersAreAppliedAndPrunesNothing() {
    apply(secret("old"));

    assertThatThrownBy(() -> apply(widget("w"), secret("new")))
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContainingAll("Widget w", "install its CustomResourceDefinition");

    assertThat(secrets()).containsExactly("new", "old");
  }

  @Test
  void anInvalidRevisionNeverDeletesTheLiveObject() {
    apply(SERVICE.formatted("[{port: 80}]"), deployment("web", "nginx:1"));

    for (Installation installation : List.of(APP, APP.recreating("Service", "Deployment"))) {
      assertThatThrownBy(() -> installation.apply(client, manifests(SERVICE.formatted("[]"))))
          .isInstanceOf(TerminalException.class)
          .hasMessageContaining("spec.ports");
      // Its selector is immutable, but the new one would be refused too.
      assertThatThrownBy(() -> installation.apply(client, manifests(deployment("other", ""))))
          .isInstanceOf(TerminalException.class)
          .hasMessageContaining("image");
      assertThatThrownBy(
              () ->
                  installation.apply(
                      client,
                      manifests(
                          deployment("web", "nginx:1")
                              .replace("name: web}", "name: web, labels: {a: 'is immutable'}}"))))
          .isInstanceOf(TerminalException.class)
          .hasMessageContaining("metadata.labels");
    }
    assertThat(deletes()).isEmpty();
  }

  @Test
  void anImmutableFieldIsATerminalErrorAndRecreatesOnlyWhenAskedTo() {
    apply(deployment("web", "nginx:1"));
    Manifests changed = manifests(deployment("other", "nginx:1"));

    assertThatThrownBy(() -> APP.recreating("Job").apply(client, changed))
        .isInstanceOfSatisfying(
            TerminalException.class, e -> assertThat(e.reason()).isEqualTo("Immutable"))
        .hasMessageContainingAll(
            "spec.selector", named("Deployment", "web"), "recreating(\"Deployment\")");
    assertThat(deletes()).isEmpty();

    // The Deployment's own controller may write its status between our read and our delete.
    eventually()
        .ignoreExceptionsInstanceOf(KubernetesClientException.class)
        .until(() -> APP.recreating("Deployment").apply(client, changed) != null);
    Deployment recreated = admin.apps().deployments().withName("web").get();
    assertThat(recreated.getSpec().getSelector().getMatchLabels()).containsEntry("app", "other");
    assertThat(apply(secret("a")).pruned()).containsExactly(named("Deployment", "web"));
  }

  @Test
  void recreatingWaitsForAFinalizerAndSparesWhatIsKept() {
    Installation recreating = APP.recreating("Secret");
    String typed = "{apiVersion: v1, kind: Secret, metadata: {name: a, %s}, type: example.com/%s}";
    String kept = "annotations: {operatortoolkit.io/keep: 'true'}";
    apply(typed.formatted(kept, "one"), secret("old"));
    assertThatThrownBy(() -> recreating.apply(client, manifests(typed.formatted("", "two"))))
        .hasMessageContaining("annotated to be kept");
    apply(typed.formatted("finalizers: [example.com/hold]", "one"), secret("old"));

    assertThat(recreating.apply(client, manifests(typed.formatted("", "two"))).message())
        .endsWith("being deleted, to be created again");
    assertThat(secrets()).containsExactly("a", "old");

    admin
        .secrets()
        .withName("a")
        .edit(
            held ->
                new SecretBuilder(held)
                    .editMetadata()
                    .withFinalizers(List.of())
                    .endMetadata()
                    .build());
    assertThat(recreating.apply(client, manifests(typed.formatted("", "two"))).isReady()).isTrue();
    assertThat(admin.secrets().list().getItems())
        .extracting(secret -> secret.getType())
        .containsExactly("example.com/two");
  }

  @Test
  void whatAnOwnerCannotOwnIsRefusedWithARemedyBeforeAnythingIsWritten() {
    for (String outside : List.of(secret("b", "namespace: default"), clusterRole())) {
      assertThatThrownBy(() -> apply(secret("a"), outside))
          .isInstanceOf(TerminalException.class)
          .hasMessageContaining("beyondNamespace()");
    }
    assertThat(account.writes()).isEmpty();
  }

  @Test
  void whatIsBeyondTheNamespaceHasNoOwnerReferenceAndIsDeletedThoughTheInventoryWas() {
    Installation installation = APP.beyondNamespace();
    installation.apply(
        client, manifests(secret(namespace.name(), "namespace: default"), clusterRole()));
    Supplier<Stream<HasMetadata>> outside =
        () ->
            Stream.<HasMetadata>of(
                    admin.secrets().inNamespace("default").withName(namespace.name()).get(),
                    admin.rbac().clusterRoles().withName(namespace.name()).get())
                .filter(Objects::nonNull);
    assertThat(outside.get())
        .hasSize(2)
        .allMatch(object -> object.getMetadata().getOwnerReferences().isEmpty());
    // As the garbage collector does when the owner is deleted in the foreground.
    admin.resource(inventories().get(0)).delete();

    assertThat(installation.delete(client)).isTrue();

    assertThat(outside.get()).isEmpty();
    assertThat(inventories()).isEmpty();
  }

  @Test
  void twoOwnersDoNotShareAnObjectThatHasNoOwnerReference() {
    Installation installation = APP.beyondNamespace();
    CarefulClient second = clientOf(newOwner("second"));
    installation.apply(client, manifests(clusterRole()));

    assertThatThrownBy(() -> installation.apply(second, manifests(clusterRole())))
        .isInstanceOf(NotOursException.class)
        .hasMessageContaining(named("ConfigMap", "owner"));

    assertThat(installation.delete(second)).isTrue();
    assertThat(admin.rbac().clusterRoles().withName(namespace.name()).get()).isNotNull();
    assertThat(installation.delete(client)).isTrue();
  }

  @Test
  void aStrangersConfigMapIsNotTakenForTheInventory() {
    newOwner("app-inventory");

    assertThatThrownBy(
            () ->
                APP.in(namespace.name())
                    .apply(CarefulClient.of(admin, "test-operator"), manifests(secret("a"))))
        .isInstanceOf(NotOursException.class)
        .hasMessageContaining("is not the inventory");
  }
}
