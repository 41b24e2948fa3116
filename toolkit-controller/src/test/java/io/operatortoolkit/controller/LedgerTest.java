package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.core.ApplyOption;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.testkit.Fault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest extends SweepBench {
  private final Set<String> accounts = ConcurrentHashMap.newKeySet();

  /** An external account for each object, recorded in a ConfigMap that holds the object's name. */
  private class Accounts<T extends HasMetadata> implements ExternalSync.Ledger<T, ConfigMap> {
    @Override
    public Query<ConfigMap> records() {
      return Query.of(ConfigMap.class).selecting("operatortoolkit.io/managed-by=patterns");
    }

    @Override
    public Optional<ObjectKey> ownerOf(ConfigMap record) {
      return Optional.ofNullable(record.getData().get("text"))
          .map(name -> new ObjectKey(record.getMetadata().getNamespace(), name));
    }

    @Override
    public Result ensure(T object, ReconcileContext<T> context) {
      String name = object.getMetadata().getName();
      context.apply(configMap(name + "-account", name), ApplyOption.NO_OWNER);
      accounts.add(name);
      return Result.done();
    }

    @Override
    public Result delete(T object, ReconcileContext<T> context) {
      context
          .getLive(records().named(object.getMetadata().getName() + "-account"))
          .ifPresent(record -> collect(record, context));
      return Result.done();
    }

    @Override
    public void collect(ConfigMap record, ClusterAccess cluster) {
      accounts.remove(record.getData().get("text"));
      cluster.delete(record);
    }
  }

  private Controller<Gadget> example() {
    return sweeping(Controller.of(Gadget.class)).withLedger(new Accounts<>());
  }

  private void leaveOrphans(String... names) {
    Operator first = start(example());
    for (String name : names) {
      create(Gadget.of(name, "x"));
      awaitReady(name, "True", "Reconciled");
    }
    first.close();
    for (String name : names) {
      stripAndDelete(name);
    }
  }

  @Test
  void recordedEntriesGoWithTheirObjectsAndOthersStay() {
    accounts.add("by-hand");
    create(configMap("by-hand-account", "by-hand"));
    leaveOrphans("orphan", "retained");
    patch(configMap("retained-account"), "{'data':{'text':null}}");

    start(example());
    create(Gadget.of("a", "x"));
    awaitReady("a", "True", "Reconciled");
    awaitGone(configMap("orphan-account"));
    assertThat(accounts).containsOnly("by-hand", "retained", "a");

    gadget("a").delete();
    awaitGone(gadget("a"));
    assertThat(accounts).containsOnly("by-hand", "retained");
    assertThat(configMap("a-account").get()).isNull();
  }

  @Test
  void aRecordIsReadLiveBeforeItIsCollected() {
    leaveOrphans("a");
    Fault read = proxy.on("get", "gadgets").hold();
    proxy.on("watch", "configmaps").holdEvents();
    start(
        sweeping(Controller.of(Gadget.class).workers(1))
            .sweepEvery(Duration.ofHours(1))
            .withLedger(new Accounts<>()));
    read.awaitHit();
    patch(configMap("a-account"), "{'data':{'text':'b'}}");
    create(Gadget.of("b", "x"));
    read.lift();

    awaitReady("b", "True", "Reconciled");
    assertThat(accounts).containsOnly("a", "b");
    assertThat(configMap("a-account").get()).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletingTheCrdDeletesNothingOutside(boolean mayReadCrd) {
    String group = "doomed-" + mayReadCrd + ".example.com";
    plane.installCrds(Gadget.crd(group));
    if (!mayReadCrd) {
      useOnlyRoles();
    }
    create(generic(group, "a"));
    GenericKubernetesResource holder = generic(group, "holder");
    holder.addFinalizer("example.com/hold");
    create(holder);
    start(sweeping(Controller.of(Query.of(group + "/v1", "Gadget"))).withLedger(new Accounts<>()));
    eventually(() -> assertThat(accounts).containsOnly("a", "holder"));

    var crd = admin.apiextensions().v1().customResourceDefinitions().withName("gadgets." + group);
    crd.delete();
    eventually(
        () ->
            assertThat(reports)
                .anyMatch(report -> report.message().endsWith("the CRD is being deleted")));
    var held = admin.genericKubernetesResources(group + "/v1", "Gadget").withName("holder");
    eventually(() -> assertThat(held.get().getFinalizers()).containsExactly("example.com/hold"));

    patch(held, "{'metadata':{'finalizers':null}}");
    awaitGone(crd);
    proxy.clearRequests();
    eventually(
        () -> assertThat(proxy.requests()).filteredOn(r -> r.code() == 404).hasSizeGreaterThan(3));
    assertThat(reports).noneMatch(ExternalSync.SweepReport::collecting);
    assertThat(accounts).containsOnly("a", "holder");
  }

  @Test
  void withOnlyRolesEntriesAreStillDeletedAndCollected() {
    useOnlyRoles();
    leaveOrphans("orphan");
    start(example());
    create(Gadget.of("a", "x"));
    awaitReady("a", "True", "Reconciled");
    gadget("a").delete();
    awaitGone(gadget("a"));
    eventually(() -> assertThat(accounts).isEmpty());
  }

  /** To the operator, discovery that lags looks like a CRD that is deleted after its objects. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withOnlyRolesDiscoveryIsAskedAgainBeforeADelete(boolean orphan) {
    useOnlyRoles();
    String group = "lagging-" + orphan + ".example.com";
    plane.installCrds(Gadget.crd(group));
    create(generic(group, "a"));
    var object = admin.genericKubernetesResources(group + "/v1", "Gadget").withName("a");
    Controller<GenericKubernetesResource> controller =
        sweeping(Controller.of(Query.of(group + "/v1", "Gadget"))).withLedger(new Accounts<>());
    Operator first = start(controller);
    eventually(() -> assertThat(accounts).containsOnly("a"));
    first.close();
    if (orphan) {
      patch(object, "{'metadata':{'finalizers':null}}");
    }
    object.delete();

    Fault secondLook = proxy.on("get", "customresourcedefinitions").after(1).hold();
    reports.clear();
    start(controller);
    secondLook.awaitHit();
    var crd = admin.apiextensions().v1().customResourceDefinitions().withName("gadgets." + group);
    crd.delete();
    eventually(
        () ->
            assertThat(Optional.ofNullable(admin.getApiResources(group + "/v1")).stream())
                .flatMap(APIResourceList::getResources)
                .noneMatch(resource -> resource.getVerbs().contains("create")));
    secondLook.lift();

    awaitGone(crd);
    eventually(() -> assertThat(reports).isNotEmpty());
    assertThat(reports).noneMatch(ExternalSync.SweepReport::collecting);
    assertThat(accounts).containsOnly("a");
  }

  private void useOnlyRoles() {
    account = namespace.account("only-roles").grant("*", "*.*");
  }

  private static GenericKubernetesResource generic(String group, String name) {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion(group + "/v1")
        .withKind("Gadget")
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withAdditionalProperties(Map.of("spec", Map.of()))
        .build();
  }
}
