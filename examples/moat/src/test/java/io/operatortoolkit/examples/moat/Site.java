package io.operatortoolkit.examples.moat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.harness.OperatorProcess;
import java.util.Map;

/** A namespace where someone runs Moat. */
record Site(KubernetesClient client) {
  static final Map<String, String> MOAT = Map.of("app.kubernetes.io/name", "moat");
  static final String ANNOTATION = "moat.arxignis.com/config-hash";
  static final Map<String, String> BLOCK = Map.of("config.yaml", "mode: block\n");
  static final String BLOCK_HASH =
      "5698be33da505cc4ef60352946f9f8dc4ab47f175d466b242d372b30e777c46e";

  static ConfigMapBuilder configMap(String name, Map<String, String> data) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .withLabels(MOAT)
        .endMetadata()
        .withData(data);
  }

  static DeploymentBuilder deployment(String name) {
    return new DeploymentBuilder()
        .withNewMetadata()
        .withName(name)
        .withLabels(MOAT)
        .endMetadata()
        .withNewSpec()
        .withReplicas(0)
        .withNewSelector()
        .addToMatchLabels("app", name)
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .addToLabels("app", name)
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("moat")
        .withImage("moat:1")
        .endContainer()
        .endSpec()
        .endTemplate()
        .endSpec();
  }

  void configure(String name, Map<String, String> data) {
    client.resource(configMap(name, data).build()).serverSideApply();
  }

  void deploy(String name) {
    client.resource(deployment(name).build()).create();
  }

  Deployment get(String name) {
    return client.apps().deployments().withName(name).require();
  }

  void patch(String name, String json) {
    client.apps().deployments().withName(name).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  /** Empty if there is none. */
  String hash(String name) {
    return get(name)
        .getSpec()
        .getTemplate()
        .getMetadata()
        .getAnnotations()
        .getOrDefault(ANNOTATION, "");
  }

  void awaitHash(OperatorProcess operator, String name, String hash) {
    operator.await(name + " has the hash " + hash, () -> hash(name).equals(hash));
  }

  /** Gives the ConfigMap {@code moat} new content, and waits until a Deployment has followed. */
  void reconfigure(OperatorProcess operator, String deployment, String content) {
    String before = hash(deployment);
    configure("moat", Map.of("config.yaml", content));
    operator.await(deployment + " has a new hash", () -> !hash(deployment).equals(before));
  }
}
