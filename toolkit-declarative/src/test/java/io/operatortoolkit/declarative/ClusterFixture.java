package io.operatortoolkit.declarative;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ApiRequest;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.FaultProxy;
import io.operatortoolkit.testkit.TestNamespace;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A namespace with an owner in it, and an operator's client that goes through a fault proxy. */
@ExtendWith(ControlPlaneExtension.class)
abstract class ClusterFixture {
  static final Installation APP = Installation.named("app");

  TestNamespace namespace;
  KubernetesClient admin;
  Account account;
  FaultProxy proxy;
  ConfigMap owner;
  CarefulClient client;

  @BeforeEach
  void connect(TestNamespace given) {
    namespace = given;
    admin = given.client();
    account = given.account("operator").grantClusterWide("*", "*.*");
    proxy = given.newProxy();
    owner = newOwner("owner");
    client = clientOf(owner);
  }

  ConfigMap newOwner(String name) {
    return admin
        .resource(new ConfigMapBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
  }

  /** A new client remembers nothing, like a process that has just started. */
  CarefulClient clientOf(HasMetadata controller) {
    return CarefulClient.of(proxy.client(account), "test-operator", controller);
  }

  InstallOutcome apply(String... documents) {
    return APP.apply(client, Samples.manifests(documents));
  }

  /** Secrets stand for any object here, since no one else makes any. */
  static String secret(String name) {
    return secret(name, "");
  }

  static String secret(String name, String metadata) {
    return "{apiVersion: v1, kind: Secret, metadata: {name: %s, %s}}".formatted(name, metadata);
  }

  static String deployment(String label, String image) {
    return """
        {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: %1$s}},
          template: {metadata: {labels: {app: %1$s}}, spec: {containers: [{name: web, image: "%2$s"}]}}}}
        """
        .formatted(label, image);
  }

  static String namespaceNamed(String name) {
    return "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(name);
  }

  /** A group that no other test uses. */
  String group() {
    return namespace.name() + ".example.com";
  }

  String crd() {
    return """
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%1$s},
          spec: {group: %1$s, scope: Namespaced, names: {kind: Widget, plural: widgets},
            versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
        """
        .formatted(group());
  }

  String widget(String name) {
    return "{apiVersion: %s/v1, kind: Widget, metadata: {name: %s}}".formatted(group(), name);
  }

  String clusterRole() {
    return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}}"
        .formatted(namespace.name());
  }

  void change(String secret, Consumer<ObjectMeta> change) {
    admin.secrets().withName(secret).accept(live -> change.accept(live.getMetadata()));
  }

  List<String> secrets() {
    return admin.secrets().list().getItems().stream()
        .map(secret -> secret.getMetadata().getName())
        .toList();
  }

  List<ConfigMap> inventories() {
    return admin.configMaps().withLabel(CarefulClient.MANAGED_BY).list().getItems();
  }

  /** An object as outcomes name it. */
  String named(String kind, String name) {
    return kind + " " + namespace.name() + "/" + name;
  }

  List<String> deletes() {
    return proxy.requests().stream()
        .filter(request -> request.verb().equals("delete"))
        .map(ApiRequest::resource)
        .toList();
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread();
  }
}
