package io.operatortoolkit.examples.volume;

import static io.operatortoolkit.examples.volume.Volume.PREFIX;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.ReplicaSetBuilder;
import java.util.Map;

/** What users of the operator write. */
final class Workloads {
  private Workloads() {}

  /** Asks for a volume, and mounts it. */
  static Deployment deployment(String name, String volume) {
    return annotated(
        mounting(name, volume),
        "resource-suffix",
        volume,
        "blob-prefix",
        "blobs/" + volume,
        "volume-path",
        "/data");
  }

  /** Asks for a volume and does not mount it, so that only annotations name it. */
  static Deployment unmounted(String name, String volume) {
    Deployment deployment = deployment(name, volume);
    deployment.getSpec().getTemplate().getSpec().getVolumes().clear();
    return deployment;
  }

  /** Mounts a claim, and has no annotations. */
  static Deployment mounting(String name, String claim) {
    return new DeploymentBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .withReplicas(1)
        .withNewSelector()
        .addToMatchLabels("app", name)
        .endSelector()
        .withTemplate(template(name, claim))
        .endSpec()
        .build();
  }

  static Deployment annotated(Deployment deployment, String... keysAndValues) {
    var builder = deployment.edit().editMetadata();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      builder.addToAnnotations(PREFIX + keysAndValues[i], keysAndValues[i + 1]);
    }
    return builder.endMetadata().build();
  }

  static Deployment scaled(Deployment deployment, int replicas) {
    return deployment.edit().editSpec().withReplicas(replicas).endSpec().build();
  }

  static ReplicaSet replicaSet(String name, String claim) {
    return new ReplicaSetBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .withReplicas(1)
        .withNewSelector()
        .addToMatchLabels("app", name)
        .endSelector()
        .withTemplate(template(name, claim))
        .endSpec()
        .build();
  }

  static Pod pod(String name, String claim) {
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withSpec(template(name, claim).getSpec())
        .build();
  }

  static boolean runs(Pod pod, String volume) {
    return pod.getSpec().getContainers().get(0).getImage().equals("app:" + volume);
  }

  private static PodTemplateSpec template(String app, String claim) {
    return new PodTemplateSpecBuilder()
        .withNewMetadata()
        .withLabels(Map.of("app", app))
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("app")
        .withImage("app:" + claim)
        .endContainer()
        .addNewVolume()
        .withName("data")
        .withNewPersistentVolumeClaim(claim, false)
        .endVolume()
        .endSpec()
        .build();
  }
}
