package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.harness.ExternalEtcd;
import io.operatortoolkit.harness.Wait;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A namespace, an empty etcd, and what a user does with them. */
@ExtendWith(ControlPlaneExtension.class)
abstract class Bench {
  static final String HOME = "etcd-operator-system";
  static final String CRD = "etcdconfigs.etcd.dilshan.com";
  static final String POLICY = "etcd.dilshan.com/deletion-policy";

  ControlPlane plane;
  TestNamespace namespace;
  KubernetesClient admin;
  ExternalEtcd etcd;

  @BeforeEach
  void startEtcd(ControlPlane plane, TestNamespace namespace, KubernetesClient admin) {
    this.plane = plane;
    this.namespace = namespace;
    this.admin = admin;
    etcd = ExternalEtcd.start(plane);
  }

  @AfterEach
  void stopEtcd() {
    etcd.close();
  }

  void setSecret(Map<String, String> data) {
    var secret = new SecretBuilder().withNewMetadata().withName(EtcdSecret.NAME).endMetadata();
    admin
        .secrets()
        .inNamespace(HOME)
        .resource(secret.withStringData(data).build())
        .createOr(existing -> existing.update());
  }

  /** Each item is {@code key=value}. */
  static EtcdConfig config(String name, String... items) {
    var list = new ArrayList<EtcdConfig.Item>();
    for (String item : items) {
      int equals = item.indexOf('=');
      list.add(new EtcdConfig.Item(item.substring(0, equals), item.substring(equals + 1)));
    }
    var config = new EtcdConfig();
    config.getMetadata().setName(name);
    config.setSpec(new EtcdConfig.Spec(list));
    return config;
  }

  Resource<EtcdConfig> object(String name) {
    return admin.resources(EtcdConfig.class).withName(name);
  }

  void apply(String name, String... items) {
    admin.resource(config(name, items)).serverSideApply();
  }

  /** Applies it, and waits until it is ready. */
  void sync(String name, String... items) {
    apply(name, items);
    awaitReady(name, "Reconciled");
  }

  void patch(String name, String json) {
    object(name).patch(PatchContext.of(PatchType.JSON_MERGE), json.replace('\'', '"'));
  }

  void setPolicy(String name, String policy) {
    patch(name, "{'metadata':{'annotations':{'" + POLICY + "':'" + policy + "'}}}");
  }

  void delete(String name) {
    object(name).delete();
    awaitGone(name);
  }

  /** Deletes it as someone would who cannot wait for the operator. */
  void vanish(String name) {
    patch(name, "{'metadata':{'finalizers':null}}");
    delete(name);
  }

  void awaitGone(String name) {
    eventually(() -> assertThat(object(name).get()).isNull());
  }

  Map<String, String> recorded(String name) {
    return object(name + "-last-synced").require().values();
  }

  /** Waits for that reason in {@code Ready}, at the current generation, and with these words. */
  Condition awaitReady(String name, String reason, String... words) {
    Condition[] found = new Condition[1];
    eventually(
        () -> {
          EtcdConfig config = object(name).require();
          List<Condition> conditions =
              Objects.requireNonNullElse(config.getStatus().conditions, List.of());
          assertThat(conditions)
              .filteredOn(condition -> condition.getType().equals("Ready"))
              .singleElement()
              .satisfies(ready -> found[0] = ready);
          assertThat(found[0].getReason()).as("%s", found[0]).isEqualTo(reason);
          assertThat(found[0].getStatus())
              .isEqualTo(reason.equals("Reconciled") ? "True" : "False");
          List.of(words).forEach(word -> assertThat(found[0].getMessage()).contains(word));
          assertThat(config.getStatus().observedGeneration)
              .isEqualTo(config.getMetadata().getGeneration());
        });
    return found[0];
  }

  void awaitContents(Map<String, String> contents) {
    eventually(() -> assertThat(etcd.contents()).isEqualTo(contents));
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Wait.PATIENCE)
        .untilAsserted(assertion);
  }
}
