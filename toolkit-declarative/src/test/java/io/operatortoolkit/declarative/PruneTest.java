package io.operatortoolkit.declarative;

import static io.operatortoolkit.declarative.Samples.manifests;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.core.NotOursException;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.Fault;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PruneTest extends ClusterFixture {
  @Test
  void whatARevisionDropsIsDeletedAndNothingElse() {
    apply(secret("a"), secret("b"));
    Installation.named("other").apply(client, manifests(secret("c")));

    assertThat(APP.apply(clientOf(owner), manifests(secret("a"))).pruned())
        .containsExactly(named("Secret", "b"));

    assertThat(secrets()).containsExactly("a", "c");
  }

  @Test
  void anEmptyRenderPrunesNothingAndForgetsNothing() {
    apply(secret("a"));

    assertThat(apply().spared())
        .containsExactly(
            Map.entry(named("Secret", "a"), "the render is empty, which prunes nothing"));

    assertThat(apply(secret("b")).pruned()).containsExactly(named("Secret", "a"));
  }

  @Test
  void aFailedApplyPrunesNothingAndWhatItCreatedIsPrunedLater() {
    apply(secret("old"));
    Fault third = proxy.on("patch", "secrets").named("c").answer(500);

    assertThatThrownBy(() -> apply(secret("a"), secret("b"), secret("c"), secret("d"), secret("e")))
        .hasMessageContaining("500");
    assertThat(secrets()).containsExactly("a", "b", "old");

    third.lift();
    apply(secret("b"), secret("e"));
    assertThat(secrets()).containsExactly("b", "e");
  }

  @Test
  void aPruneThatFailsIsNeitherForgottenNorTakenForAbsence() {
    apply(secret("a"), secret("b"));

    for (String verb : List.of("get", "delete")) {
      Fault fault = proxy.on(verb, "secrets").named("b").answer(500);
      assertThatThrownBy(() -> apply(secret("a"))).hasMessageContaining("500");
      fault.lift();
    }

    assertThat(apply(secret("a")).pruned()).containsExactly(named("Secret", "b"));
  }

  @Test
  void whereverTheProcessDiesTheNextRunLeavesExactlyWhatIsWanted() {
    int survived = 0;
    for (boolean died = true; died; survived++) {
      apply(secret("a"), secret("b"));
      Fault death = proxy.on("patch,delete", "secrets", "configmaps").after(survived).answer(503);
      try {
        apply(secret("b"), secret("c"), secret("d"));
      } catch (KubernetesClientException e) {
        assertThat(secrets()).contains("b");
      }
      died = death.hits() > 0;
      death.lift();

      APP.apply(clientOf(owner), manifests(secret("b"), secret("e")));

      assertThat(secrets()).as("after %d writes", survived).containsExactly("b", "e");
    }
    assertThat(survived)
        .as("two creates, a delete and two writes of the inventory, or none fails")
        .isEqualTo(6);
  }

  @Test
  void anObjectThatChangesItsApiVersionKeepsItsUid() {
    String autoscaler =
        "{apiVersion: autoscaling/%s, kind: HorizontalPodAutoscaler, metadata: {name: web},"
            + " spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}";
    Supplier<String> uid =
        () ->
            admin
                .autoscaling()
                .v2()
                .horizontalPodAutoscalers()
                .withName("web")
                .get()
                .getMetadata()
                .getUid();
    apply(autoscaler.replace("%s", "v1"));
    String before = uid.get();

    apply(autoscaler.replace("%s", "v2"));

    assertThat(uid.get()).isEqualTo(before);
    assertThat(deletes()).isEmpty();
  }

  @Test
  void anObjectThatIsServedInTwoGroupsSurvivesAMoveBetweenThem() {
    String fields =
        "kind: Event, metadata: {name: e}, eventTime: '2020-01-02T03:04:05.000000Z', action: A, reason: R, type: Normal, reportingInstance: i";
    String about = "{kind: Pod, name: p, namespace: " + namespace.name() + "}";
    apply("{apiVersion: v1, " + fields + ", reportingComponent: c, involvedObject: " + about + "}");

    apply(
        "{apiVersion: events.k8s.io/v1, "
            + fields
            + ", reportingController: c, regarding: "
            + about
            + "}");

    assertThat(deletes()).isEmpty();
  }

  @Test
  void anObjectThatWasHandedOnIsSparedEvenIfThatHappensJustBeforeTheDelete() {
    apply(secret("a"), secret("b"));
    String uid = admin.secrets().withName("b").get().getMetadata().getUid();
    Fault held = proxy.on("delete", "secrets").hold();
    CompletableFuture<InstallOutcome> pruning =
        CompletableFuture.supplyAsync(() -> apply(secret("a")), task -> new Thread(task).start());
    held.awaitHit();

    APP.takingOver().apply(clientOf(newOwner("second")), manifests(secret("b")));
    held.lift();

    assertThat(pruning.join().spared())
        .containsExactly(Map.entry(named("Secret", "b"), "it is controlled by ConfigMap second"));
    assertThat(admin.secrets().withName("b").get().getMetadata().getUid()).isEqualTo(uid);
  }

  @Test
  void whatIsNotOursByUidOwnerAndMarkIsSpared() {
    apply(secret("copied"), secret("orphaned"), secret("moved"));
    Secret copied = admin.secrets().withName("copied").get();
    admin.resource(copied).delete();
    admin
        .resource(
            new SecretBuilder(copied)
                .editMetadata()
                .withUid(null)
                .withResourceVersion(null)
                .endMetadata()
                .build())
        .create();
    change("orphaned", metadata -> metadata.setOwnerReferences(List.of()));
    Installation.named("other").takingOver().apply(client, manifests(secret("moved")));
    admin
        .resource(new SecretBuilder().withNewMetadata().withName("strangers").endMetadata().build())
        .create();
    assertThatThrownBy(() -> apply(secret("strangers"))).isInstanceOf(NotOursException.class);

    assertThat(apply(secret("a")).spared()).hasSize(4);

    assertThat(APP.delete(client)).isTrue();
    assertThat(secrets()).containsExactly("copied", "moved", "orphaned", "strangers");
  }

  @Test
  void whatIsAnnotatedToBeKeptOutlivesTheOwnerAndCanBeWantedAgain() {
    apply(
        secret("tree", "annotations: {operatortoolkit.io/keep: 'true'}"),
        secret("live"),
        secret("again"));
    change("live", metadata -> metadata.getAnnotations().put("helm.sh/resource-policy", "keep"));
    change("again", metadata -> metadata.getAnnotations().put(Installation.KEEP, "true"));

    assertThat(apply(secret("a")).spared().values())
        .hasSize(3)
        .containsOnly("it is annotated to be kept");
    apply(secret("again"));

    assertThat(admin.secrets().list().getItems())
        .extracting(
            secret ->
                secret.getMetadata().getName()
                    + " "
                    + secret.getMetadata().getOwnerReferences().size())
        .containsExactly("again 0", "live 0", "tree 0");
  }

  @Test
  void aNamespaceIsDeletedOnlyWhenAskedToAndNothingWantedOrKeptLivesInIt() {
    String inner = namespace.name() + "-inner";
    String resident =
        secret("a", "namespace: " + inner + ", annotations: {operatortoolkit.io/keep: 'true'}");
    Installation careful = APP.beyondNamespace();
    Installation bold = careful.deletingNamespaces();
    bold.apply(client, manifests(namespaceNamed(inner), resident));

    for (String wanted : List.of(resident, secret("b"), secret("b"))) {
      assertThat(bold.apply(client, manifests(wanted)).spared())
          .containsEntry("Namespace " + inner, "Secret " + inner + "/a lives in it");
    }
    admin.secrets().inNamespace(inner).withName("a").delete();
    assertThat(careful.apply(client, manifests(secret("b"))).spared().get("Namespace " + inner))
        .contains("deletingNamespaces()");
    assertThat(deletes()).isEmpty();

    assertThat(bold.apply(client, manifests(secret("b"))).pruned())
        .containsExactly("Namespace " + inner);
  }

  @Test
  void aCrdIsDeletedOnlyOnceNobodyHasObjectsOfItsKind() {
    Installation installation = APP.beyondNamespace();
    String name = "CustomResourceDefinition widgets." + group();
    installation.apply(client, manifests(crd(), widget("ours")));

    assertThat(installation.apply(client, manifests(widget("ours"))).spared())
        .containsOnlyKeys(name);
    GenericKubernetesResource theirs =
        admin.resource(manifests(widget("theirs")).objects().get(0)).create();
    assertThat(installation.apply(client, manifests(secret("a"))).spared()).containsOnlyKeys(name);
    assertThat(deletes()).containsExactly("widgets");

    admin.resource(theirs).delete();
    assertThat(installation.apply(client, manifests(secret("a"))).pruned()).containsExactly(name);
  }

  @Test
  void anObjectWhoseKindIsNotServedIsReportedAndPrunedOnceItIsAgain(ControlPlane plane) {
    plane.installCrds("---\n" + crd());
    apply(widget("w"));
    Consumer<Boolean> serve =
        served -> {
          admin
              .apiextensions()
              .v1()
              .customResourceDefinitions()
              .withName("widgets." + group())
              .patch(
                  PatchContext.of(PatchType.JSON),
                  "[{\"op\": \"replace\", \"path\": \"/spec/versions/0/served\", \"value\": "
                      + served
                      + "}]");
          eventually().until(() -> client.serves(Query.of(group() + "/v1", "Widget")) == served);
        };

    serve.accept(false);
    assertThat(
            APP.apply(clientOf(owner), manifests(secret("a"))).spared().get(named("Widget", "w")))
        .contains("does not serve");

    serve.accept(true);
    eventually()
        .ignoreExceptionsInstanceOf(KubernetesClientException.class)
        .until(() -> apply(secret("a")).pruned().contains(named("Widget", "w")));
  }

  @Test
  void deletingWaitsForAFinalizerBeforeItRemovesWhatThatMayNeed() {
    apply(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: cleaner}}",
        secret("held", "finalizers: [example.com/hold]"));

    assertThat(APP.delete(client)).isFalse();
    assertThat(APP.delete(client)).isFalse();
    assertThat(deletes()).containsExactly("secrets");

    change("held", metadata -> metadata.setFinalizers(List.of()));
    assertThat(APP.delete(client)).isTrue();
    assertThat(APP.delete(client)).isTrue();
    assertThat(deletes()).containsExactly("secrets", "serviceaccounts", "configmaps");
  }

  @Test
  void aDamagedInventoryIsReportedAndPrunesNothing() {
    apply(secret("a"));
    admin
        .resource(inventories().get(0))
        .edit(stored -> new ConfigMapBuilder(stored).addToData("objects", "{\"kind\": ").build());

    assertThatThrownBy(() -> apply(secret("b")))
        .isInstanceOf(TerminalException.class)
        .hasMessageContaining("Line 1 of objects in ConfigMap");

    assertThat(secrets()).containsExactly("a");
  }
}
