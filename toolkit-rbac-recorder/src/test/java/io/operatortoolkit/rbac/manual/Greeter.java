package io.operatortoolkit.rbac.manual;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;

/** The manual's operator, on plain fabric8. */
record Greeter(KubernetesClient client) {
  String words() {
    ConfigMap settings = client.configMaps().withName("settings").get();
    return settings == null ? "hello" : settings.getData().get("words");
  }

  void greet(String namespace, String words) {
    ConfigMap greeting =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("greeting")
            .endMetadata()
            .addToData("words", words)
            .build();
    client.configMaps().inNamespace(namespace).resource(greeting).serverSideApply();
  }
}
