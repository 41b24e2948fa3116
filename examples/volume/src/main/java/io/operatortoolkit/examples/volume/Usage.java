package io.operatortoolkit.examples.volume;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.operatortoolkit.controller.ClusterAccess;
import io.operatortoolkit.controller.Index;
import io.operatortoolkit.core.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What is still in use. The cache says when to ask the API server, which has the last word. */
record Usage(ClusterAccess cluster, boolean isLive) {
  static final Index<Deployment> DEPLOYMENTS =
      Index.of(Deployment.class, it -> references(it, it.getSpec().getTemplate().getSpec()));
  static final Index<ReplicaSet> REPLICA_SETS = Index.of(ReplicaSet.class, Usage::references);
  static final Index<Pod> PODS = Index.of(Pod.class, it -> references(it, it.getSpec()));

  static Usage cached(ClusterAccess cluster) {
    return new Usage(cluster, false);
  }

  static Usage live(ClusterAccess cluster) {
    return new Usage(cluster, true);
  }

  /** Reads in the order in which a name is handed down, so that none slips between two reads. */
  boolean needs(String volume) {
    return !find(DEPLOYMENTS, volume).isEmpty()
        || !find(REPLICA_SETS, volume).stream().allMatch(this::isSuperseded)
        || !find(PODS, volume).isEmpty();
  }

  /** Whether it is down to zero pods, and a later revision is current and available. */
  boolean isSuperseded(ReplicaSet old) {
    return old.getSpec().getReplicas() == 0
        && old.getStatus().getReplicas() == 0
        // The status leaves out the pods that are terminating.
        && cluster.list(PODS, old.getMetadata().getUid()).isEmpty()
        && old.getMetadata().getOwnerReferences().stream()
            .filter(owner -> owner.getKind().equals("Deployment"))
            .flatMap(owner -> get(Query.of(Deployment.class).named(owner.getName())).stream())
            .filter(old::hasOwnerReferenceFor)
            .flatMap(deployment -> currentOf(deployment).stream())
            .filter(current -> revision(current) > revision(old))
            .anyMatch(
                current -> requireNonNullElse(current.getStatus().getAvailableReplicas(), 0) > 0);
  }

  Optional<ReplicaSet> currentOf(Deployment deployment) {
    return cluster.list(REPLICA_SETS, deployment.getMetadata().getUid()).stream()
        .filter(set -> revision(set) == revision(deployment))
        .findAny()
        .flatMap(set -> get(Query.sameAs(set)))
        .filter(set -> set.hasOwnerReferenceFor(deployment));
  }

  static List<String> references(ReplicaSet set) {
    return references(set, set.getSpec().getTemplate().getSpec());
  }

  /** The volumes that a workload names, by annotation or claim, and the UIDs of its owners. */
  private static List<String> references(HasMetadata workload, PodSpec pod) {
    List<String> names = new ArrayList<>(List.of(Volume.nameIn(workload)));
    pod.getVolumes().stream()
        .filter(volume -> volume.getPersistentVolumeClaim() != null)
        .forEach(volume -> names.add(volume.getPersistentVolumeClaim().getClaimName()));
    workload.getMetadata().getOwnerReferences().forEach(owner -> names.add(owner.getUid()));
    names.removeIf(String::isEmpty);
    return names;
  }

  private static long revision(HasMetadata object) {
    String text = object.getMetadata().getAnnotations().get("deployment.kubernetes.io/revision");
    return text != null && text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
  }

  private <T extends HasMetadata> List<T> find(Index<T> index, String volume) {
    return isLive ? cluster.listLive(index, volume) : cluster.list(index, volume);
  }

  private <T extends HasMetadata> Optional<T> get(Query<T> query) {
    return isLive ? cluster.getLive(query) : cluster.get(query);
  }
}
