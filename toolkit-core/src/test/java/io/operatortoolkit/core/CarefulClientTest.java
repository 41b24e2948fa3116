package io.operatortoolkit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.Fault;
import io.operatortoolkit.testkit.FaultProxy;
import io.operatortoolkit.testkit.TestNamespace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(ControlPlaneExtension.class)
class CarefulClientTest {
  private KubernetesClient admin;
  private Account account;
  private FaultProxy proxy;
  private CarefulClient careful;

  @BeforeEach
  void setUp(TestNamespace namespace, KubernetesClient admin) {
    this.admin = admin;
    account = namespace.account("careful").grant("*", "*.*");
    proxy = namespace.newProxy();
    careful = CarefulClient.of(proxy.client(account), "test");
  }

  private static ConfigMap configMap(String name, String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToData("value", value)
        .build();
  }

  private String stored(String name) {
    return admin.configMaps().withName(name).require().getData().get("value");
  }

  private <T> CompletableFuture<T> inBackground(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
  }

  @Test
  void anApplySaysWhatItDidAndLeavesItsArgumentAlone() {
    ConfigMap wanted = configMap("a", "one");

    assertThat(
            List.of(
                careful.apply(wanted), careful.apply(wanted), careful.apply(configMap("a", "two"))))
        .extracting(
            Written::created, Written::changed, written -> written.object().getData().get("value"))
        .containsExactly(
            tuple(true, true, "one"), tuple(false, false, "one"), tuple(false, true, "two"));

    assertThat(account.writes()).hasSize(2);
    assertThat(wanted).isEqualTo(configMap("a", "one"));
  }

  @Test
  void anyTextIsStoredAsItIs() {
    String text =
        "on: [1e3, \"\\\"]\r\n\t é😀 \u0000\u001b\u007f\u0085\u009f\u2028\u2029\ufeff\uffff/ ";

    careful.apply(configMap("a", text));

    assertThat(stored("a")).isEqualTo(text);
    assertThat(careful.apply(configMap("a", text)).changed()).isFalse();
  }

  @Test
  void aStrangerWhoCreatesTheObjectFirstKeepsIt() {
    Fault held = proxy.on("patch", "configmaps").hold();
    var applying = inBackground(() -> careful.apply(configMap("a", "ours")));
    held.awaitHit();

    admin.resource(configMap("a", "theirs")).create();
    held.lift();

    assertThatThrownBy(applying::join).hasCauseInstanceOf(NotOursException.class);
    assertThat(stored("a")).isEqualTo("theirs");
  }

  @Test
  void anUpdateMissesAStrangersObjectThatReplacedOurs() {
    careful.apply(configMap("a", "one"));
    Fault held = proxy.on("patch", "configmaps").hold();
    var applying = inBackground(() -> careful.apply(configMap("a", "two")));
    held.awaitHit();

    admin.configMaps().withName("a").delete();
    admin.resource(configMap("a", "theirs")).create();
    held.lift();

    assertThatThrownBy(applying::join).hasCauseInstanceOf(NotOursException.class);
    assertThat(stored("a")).isEqualTo("theirs");
  }

  @Test
  void anotherOwnersChildIsNotOursThoughOneOperatorMadeBoth() {
    CarefulClient first =
        CarefulClient.of(account.client(), "test", admin.resource(configMap("first", "")).create());
    CarefulClient second =
        CarefulClient.of(
            account.client(), "test", admin.resource(configMap("second", "")).create());
    first.apply(configMap("child", "first's"));

    assertThatThrownBy(() -> second.apply(configMap("child", "second's")))
        .isInstanceOf(NotOursException.class)
        .hasMessageContaining("controlled by ConfigMap first");
    assertThatThrownBy(() -> second.apply(configMap("child", "nobody's"), ApplyOption.NO_OWNER))
        .isInstanceOf(NotOursException.class);
    assertThat(
            second.apply(configMap("child", "unused"), ApplyOption.CREATE_ONLY).object().getData())
        .containsEntry("value", "first's");
    assertThat(
            second
                .apply(configMap("child", "taken"), ApplyOption.TAKE_OVER)
                .object()
                .getMetadata()
                .getOwnerReferences())
        .extracting(OwnerReference::getName)
        .containsExactly("second");
  }

  @Test
  void anObjectWithNoOwnerReferenceStillBelongsToOneOwnerUnlessItIsShared() {
    CarefulClient first =
        CarefulClient.of(account.client(), "test", admin.resource(configMap("first", "")).create());
    CarefulClient second =
        CarefulClient.of(
            account.client(), "test", admin.resource(configMap("second", "")).create());

    assertThat(
            first
                .apply(configMap("a", "first's"), ApplyOption.NO_OWNER)
                .object()
                .getMetadata()
                .getAnnotations())
        .containsEntry(
            "operatortoolkit.io/applied-for", "ConfigMap " + admin.getNamespace() + "/first");
    assertThatThrownBy(() -> second.apply(configMap("a", "second's"), ApplyOption.NO_OWNER))
        .isInstanceOf(NotOursException.class)
        .hasMessageContaining("/first");
    first.apply(configMap("common", "same"), ApplyOption.SHARED);
    assertThat(second.apply(configMap("common", "same"), ApplyOption.SHARED).changed()).isFalse();
  }

  @Test
  void aControllerReferenceOfTheCallersOwnIsRespectedAndAnotherProgramsIsNotTakenOver() {
    ConfigMap parent = admin.resource(configMap("parent", "")).create();
    CarefulClient owned =
        CarefulClient.of(account.client(), "test", admin.resource(configMap("owner", "")).create());
    ConfigMap wanted = configMap("a", "one");
    wanted.getMetadata().setNamespace(admin.getNamespace());
    wanted.addOwnerReference(parent, true, false);
    careful.apply(wanted);
    wanted.getData().put("value", "two");
    assertThat(careful.apply(wanted).changed()).isTrue();

    wanted.getMetadata().setName("theirs");
    admin.resource(wanted).create();
    assertThatThrownBy(() -> owned.apply(configMap("theirs", ""), ApplyOption.TAKE_OVER))
        .isInstanceOf(NotOursException.class)
        .hasMessageContaining("controlled by ConfigMap parent");
    assertThatThrownBy(() -> owned.apply(configMap("owner", ""))).hasMessageContaining("edit(...)");
  }

  @Test
  void aMissingPermissionOnTheOwnersFinalizersIsNamed(TestNamespace namespace) {
    Account limited = namespace.account("limited").grant("get,create,patch", "configmaps");
    CarefulClient owned =
        CarefulClient.of(limited.client(), "test", admin.resource(configMap("owner", "")).create());

    assertThatThrownBy(() -> owned.apply(configMap("a", "")))
        .hasMessageEndingWith("Grant update on configmaps/finalizers");
  }

  @Test
  void anOwnerReferenceNeverLeavesItsNamespace() {
    CarefulClient owned =
        CarefulClient.of(account.client(), "test", admin.resource(configMap("owner", "")).create());
    ConfigMap elsewhere = configMap("a", "");
    elsewhere.getMetadata().setNamespace("default");
    ClusterRole global =
        new ClusterRoleBuilder().withNewMetadata().withName("a").endMetadata().build();

    for (HasMetadata child : List.of(elsewhere, global)) {
      assertThatThrownBy(() -> owned.apply(child))
          .isInstanceOf(TerminalException.class)
          .hasMessageContaining("NO_OWNER");
    }
    assertThat(account.writes()).isEmpty();
  }

  @Test
  void anInvalidObjectIsATerminalErrorThatNamesTheField() {
    careful.apply(new ConfigMapBuilder(configMap("a", "one")).withImmutable(true).build());

    assertThatThrownBy(
            () ->
                careful.apply(
                    new ConfigMapBuilder(configMap("a", "two")).withImmutable(true).build()))
        .isInstanceOf(TerminalException.class)
        .hasMessageContaining("data: Forbidden");
    assertThatThrownBy(() -> careful.apply(configMap("Not Valid?", "")))
        .isInstanceOf(TerminalException.class)
        .hasMessageContaining("metadata.name");
  }

  @Test
  void aFailedWriteIsSentOnce() {
    Fault failing = proxy.on("patch", "configmaps").answer(500);

    assertThatThrownBy(() -> careful.apply(configMap("a", "")))
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContainingAll("ConfigMap", "HTTP 500");

    assertThat(failing.hits()).isEqualTo(1);
  }

  @Test
  void anErrorThatQuotesASecretsValueIsRedacted() {
    Secret secret =
        new SecretBuilder()
            .withNewMetadata()
            .withName("login")
            .addToLabels("quoted", "hunter2 marker")
            .endMetadata()
            .addToStringData("password", "hunter2 marker")
            .build();

    assertThatThrownBy(() -> careful.apply(secret))
        .hasMessageContainingAll("login", "[redacted]")
        .satisfies(
            error -> assertThat(error.toString() + error.getCause()).doesNotContain("hunter2"));
  }

  @Test
  void anEditIsMadeAgainOnTopOfAnothersChange() {
    ConfigMap seen = admin.resource(configMap("a", "1")).create();
    Fault held = proxy.on("patch", "configmaps").times(1).hold();
    var editing =
        inBackground(
            () -> careful.edit(seen, map -> map.getData().merge("value", "+ours", String::concat)));
    held.awaitHit();

    admin.resource(configMap("a", "2")).update();
    held.lift();

    assertThat(editing.join().changed()).isTrue();
    assertThat(stored("a")).isEqualTo("2+ours");
    assertThat(careful.edit(seen, map -> {}).changed()).isFalse();
  }

  @Test
  void neitherAnEditNorADeleteReachesASuccessor() {
    ConfigMap seen = admin.resource(configMap("a", "old")).create();
    admin.resource(seen).delete();
    admin.resource(configMap("a", "new")).create();

    assertThatThrownBy(() -> careful.edit(seen, map -> map.getData().clear()))
        .hasMessageContaining("was deleted");
    assertThat(careful.delete(seen)).isTrue();

    assertThat(stored("a")).isEqualTo("new");
  }

  @Test
  void aDeleteSaysWhetherTheObjectIsReallyGone() {
    ConfigMap held = configMap("held", "");
    held.addFinalizer("example.com/hold");
    held = admin.resource(held).create();
    ConfigMap plain = admin.resource(configMap("plain", "")).create();

    assertThat(List.of(careful.delete(held), careful.delete(plain), careful.delete(plain)))
        .containsExactly(false, true, true);
    careful.edit(held, map -> map.getMetadata().setFinalizers(null));
    assertThat(careful.getLive(Query.sameAs(held))).isEmpty();
  }

  @Test
  void aDeleteNeedsAnObjectThatWasReadAndMayInsistThatItIsUnchanged() {
    ConfigMap seen = admin.resource(configMap("a", "one")).create();
    admin.resource(configMap("a", "two")).update();
    ConfigMap nameless =
        new ConfigMapBuilder(seen).editMetadata().withName("").endMetadata().build();

    assertThatThrownBy(() -> careful.delete(configMap("a", ""))).hasMessageContaining("no UID");
    assertThatThrownBy(() -> careful.delete(nameless)).hasMessageContaining("cannot be the name");
    assertThatThrownBy(() -> careful.deleteIfUnchanged(seen)).hasMessageContaining("409");

    assertThat(stored("a")).isEqualTo("two");
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 404, 500})
  void anErrorIsNeverTakenForAbsence(int code) {
    ConfigMap seen = admin.resource(configMap("a", "")).create();
    proxy.on("get,delete", "configmaps").answer(code);

    assertThatThrownBy(() -> careful.getLive(Query.sameAs(seen)))
        .hasMessageContaining("HTTP " + code);
    assertThatThrownBy(() -> careful.delete(seen)).hasMessageContaining("HTTP " + code);
  }

  @Test
  void aKindThatIsNotServedIsAnErrorAndNotAMiss() {
    Query<GenericKubernetesResource> missing =
        Query.of("nowhere.example.com/v1", "Thing").named("a");

    assertThat(careful.serves(missing)).isFalse();
    assertThat(careful.serves(Query.of(Deployment.class))).isTrue();
    assertThatThrownBy(() -> careful.getLive(missing))
        .hasMessageContaining("CustomResourceDefinition");
  }

  @Test
  void selectorsMeanHereWhatTheyMeanToTheServer() {
    List<Map<String, String>> labels =
        List.of(
            Map.of(),
            Map.of("a", ""),
            Map.of("a", "1"),
            Map.of("a", "12", "x.io/b", "z"),
            Map.of("x.io/b", "y"));
    for (int i = 0; i < labels.size(); i++) {
      admin
          .resource(
              new ConfigMapBuilder(configMap("c" + i, ""))
                  .editMetadata()
                  .withLabels(labels.get(i))
                  .endMetadata()
                  .build())
          .create();
    }
    List<ConfigMap> all = admin.configMaps().list().getItems();

    for (String selector :
        List.of(
            "",
            "a",
            "!a",
            "a=",
            "a = 1",
            "a==12",
            "a!=1",
            "a in (1, 12)",
            "a notin (1),x.io/b",
            "a in (,1)",
            "a>1",
            "a<12")) {
      Query<ConfigMap> query = Query.of(ConfigMap.class).selecting(selector);
      List<String> byServer =
          admin.configMaps().withLabelSelector(selector).list().getItems().stream()
              .map(map -> map.getMetadata().getName())
              .toList();
      assertThat(
              all.stream()
                  .map(map -> map.getMetadata().getName())
                  .filter(name -> careful.getLive(query.named(name)).isPresent()))
          .as(selector)
          .containsExactlyElementsOf(byServer);
      assertThat(careful.listLive(query)).as(selector).hasSameSizeAs(byServer);
    }
    assertThat(
            careful.listLive(
                Query.of(ConfigMap.class)
                    .selecting("a")
                    .selectingFields("metadata.name!=c1,metadata.name!=a\\,b")))
        .hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a=b=c", "a,", "a in b", "a in (b", "=b", "a b", "a=b c", "a>b", "-a"})
  void aMalformedSelectorIsRefused(String selector) {
    assertThatThrownBy(() -> Query.of(ConfigMap.class).selecting(selector))
        .hasMessageContaining("\"" + selector + "\" is not a label selector");
  }
}
