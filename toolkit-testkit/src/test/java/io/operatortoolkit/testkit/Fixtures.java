package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.Locale;

/** Objects that several tests need. */
final class Fixtures {
  private Fixtures() {}

  static ConfigMap configMap(String name) {
    return new ConfigMapBuilder().withNewMetadata().withName(name).endMetadata().build();
  }

  static String crd(String kind) {
    return """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: %2$s.example.com
        spec:
          group: example.com
          scope: Namespaced
          names: {kind: %1$s, plural: %2$s}
          versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
        """
        .formatted(kind, kind.toLowerCase(Locale.ROOT) + "s");
  }
}
