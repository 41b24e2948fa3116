package io.operatortoolkit.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.FaultProxy;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The smallest whole operator, in a JVM of its own. */
@ExtendWith(ControlPlaneExtension.class)
class MirrorTest {
  private final TestNamespace namespace;
  private final KubernetesClient admin;
  private final Account account;
  private final Programs programs;

  MirrorTest(TestNamespace namespace, @TempDir Path home) {
    this.namespace = namespace;
    this.admin = namespace.client();
    this.programs = new Programs(home);
    this.account =
        namespace
            .account("mirror")
            .grant("get,list,watch", "configmaps")
            .grant("update", "configmaps/finalizers")
            .grant("get,list,watch,create,patch", "secrets")
            .grant("create,patch", "events", "events.events.k8s.io");
  }

  @AfterEach
  void stop() {
    programs.close();
  }

  @Test
  void theSecretFollowsItsConfigMapAndComesBack() {
    source("a", "one");
    OperatorProcess mirror = start();
    awaitMirrored(mirror, "a", "one");
    assertThat(secret("a").require().getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getKind, OwnerReference::getName)
        .containsExactly(tuple("ConfigMap", "a"));

    source("a", "two");
    awaitMirrored(mirror, "a", "two");
    patch("a", "{\"stringData\":{\"key\":\"edited\"}}");
    awaitMirrored(mirror, "a", "two");
    secret("a").delete();
    awaitMirrored(mirror, "a", "two");

    assertThat(mirror.log())
        .contains(
            "{\"controller\":\"configmap\", \"object\":\"%s/a\", \"cause\":\"Secret %s/a "
                .formatted(namespace, namespace));
  }

  @Test
  @Tag("slow")
  void aRestartWritesOnlyToRepairWhatChangedMeanwhile() {
    List<String> names = List.of("untouched", "edited", "deleted", "stripped");
    names.forEach(name -> source(name, "one"));
    OperatorProcess first = start();
    names.forEach(name -> awaitMirrored(first, name, "one"));
    assertThat(first.terminate().awaitExit()).isZero();

    account.clearRequests();
    OperatorProcess second = start();
    names.forEach(name -> second.awaitLog("\"object\":\"" + namespace + "/" + name + "\""));
    assertThat(second.terminate().awaitExit()).isZero();
    assertThat(account.writes()).isEmpty();

    patch("edited", "{\"stringData\":{\"key\":\"edited\"}}");
    secret("deleted").delete();
    patch("stripped", "{\"metadata\":{\"labels\":null},\"stringData\":{\"key\":\"edited\"}}");
    OperatorProcess third = start();
    names.forEach(name -> awaitMirrored(third, name, "one"));
    assertThat(secret("stripped").require().getMetadata().getLabels())
        .containsEntry(CarefulClient.MANAGED_BY, "mirror");
    assertThat(account.writes()).noneMatch(write -> write.name().equals("untouched"));
  }

  @Test
  void aStrangersSecretIsLeftAloneWithAWarning() {
    Secret theirs =
        admin
            .resource(
                new SecretBuilder()
                    .withNewMetadata()
                    .withName("taken")
                    .endMetadata()
                    .addToStringData("key", "theirs")
                    .build())
            .create();
    source("taken", "ours");

    start()
        .await(
            "the ConfigMap has a warning",
            () ->
                admin.v1().events().list().getItems().stream()
                    .anyMatch(
                        event ->
                            event.getType().equals("Warning")
                                && event.getInvolvedObject().getKind().equals("ConfigMap")
                                && event.getMessage().contains("Secret " + namespace + "/taken")));

    assertThat(secret("taken").require()).isEqualTo(theirs);
  }

  @Test
  void movesToANewTokenInTheKubeconfigAndNeverToAnotherKubeconfig() {
    FaultProxy proxy = namespace.newProxy();
    OperatorProcess mirror =
        programs.start(
            "Mirror",
            Map.of("KUBECONFIG", namespace.account("powerless").kubeconfig().toString()),
            "--kubeconfig=" + proxy.kubeconfig(account),
            "--namespace=" + namespace);
    mirror.awaitReady();

    account.rotateToken();
    proxy.cutConnections();
    source("a", "one");

    awaitMirrored(mirror, "a", "one");
    assertThat(namespace.account("powerless").requests()).isEmpty();
    assertThat(mirror.log()).doesNotContain(account.token());
  }

  private OperatorProcess start() {
    return programs.start(
        "Mirror", Map.of(), "--kubeconfig=" + account.kubeconfig(), "--namespace=" + namespace);
  }

  private void source(String name, String value) {
    admin
        .resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels("mirror", "true")
                .endMetadata()
                .addToData("key", value)
                .build())
        .serverSideApply();
  }

  private Resource<Secret> secret(String name) {
    return admin.secrets().withName(name);
  }

  private void patch(String name, String json) {
    secret(name).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  private void awaitMirrored(OperatorProcess mirror, String name, String value) {
    var wanted = Map.of("key", Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
    mirror.await(
        "the Secret " + name + " holds " + value,
        () -> {
          Secret secret = secret(name).get();
          return secret != null && wanted.equals(secret.getData());
        });
  }
}
