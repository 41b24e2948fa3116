package io.operatortoolkit.examples.volume;

import static io.operatortoolkit.core.ApplyOption.CREATE_ONLY;
import static io.operatortoolkit.core.ApplyOption.SHARED;
import static io.operatortoolkit.core.CarefulClient.MANAGED_BY;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.operatortoolkit.controller.ClusterAccess;
import io.operatortoolkit.controller.ReconcileContext;
import io.operatortoolkit.controller.Reconciler;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.core.Query;
import java.util.ArrayList;
import java.util.List;

/** Follows a Deployment: makes the volume of its current revision, and removes old ReplicaSets. */
record Rollout(boolean keepReplicaSets, Grace grace) implements Reconciler<Deployment> {
  @Override
  public Result reconcile(Deployment deployment, ReconcileContext<Deployment> context) {
    Volume wanted = Volume.of(deployment);
    if (Usage.cached(context).currentOf(deployment).isPresent()) {
      provide(wanted, context);
    }
    for (ReplicaSet set : context.list(Usage.REPLICA_SETS, deployment.getMetadata().getUid())) {
      takeOver(Volume.nameIn(set), context);
      if (!keepReplicaSets && isLastToGo(set, context)) {
        context
            .getLive(Query.sameAs(set))
            .filter(Usage.live(context)::isSuperseded)
            .ifPresent(context::deleteIfUnchanged);
      }
    }
    return Result.done();
  }

  private void provide(Volume wanted, ReconcileContext<Deployment> context) {
    var byName = Query.of(PersistentVolumeClaim.class).named(wanted.name());
    var existing = context.get(byName).or(() -> context.getLive(byName));
    if (existing.filter(Volume::isForeign).isPresent()) {
      String why = "The claim %s is someone else's, and is left alone: use another resource-suffix";
      context.warn("NotOurs", why.formatted(wanted.name()));
      return;
    }
    if (existing.filter(HasMetadata::isMarkedForDeletion).isPresent()) {
      return; // Its removal wakes the Deployment, which then gets a new one.
    }
    var populator = context.apply(wanted.populator(), SHARED, CREATE_ONLY).object();
    grace.end(populator);
    if (existing.isEmpty() && Volume.isOurs(populator)) {
      // It may be left from an earlier claim, and would fill this one with that one's blobs.
      populator = context.edit(populator, wanted::aim).object();
    }
    var claim = context.apply(wanted.claim(), SHARED, CREATE_ONLY).object();
    takeOver(wanted.name(), context);
    Volume actual = Volume.of(populator, claim);
    if (!actual.equals(wanted)) {
      String why = "The volume %s is not recreated: use a new resource-suffix. Wanted: %s. Has: %s";
      context.warn("VolumeDiffers", why.formatted(wanted.name(), wanted, actual));
    }
  }

  /** Marks a volume that the Go operator made. Ours have the mark already, so nothing is sent. */
  private void takeOver(String volume, ClusterAccess cluster) {
    for (HasMetadata part : partsOf(volume, cluster)) {
      grace.end(part);
      cluster.edit(
          part, it -> it.getMetadata().getLabels().putIfAbsent(MANAGED_BY, VolumeOperator.NAME));
    }
  }

  /** Whether it is superseded, and each of its volumes is gone or stays for another's sake. */
  private static boolean isLastToGo(ReplicaSet set, ClusterAccess cluster) {
    Usage usage = Usage.cached(cluster);
    return usage.isSuperseded(set)
        && Usage.references(set).stream()
            .filter(volume -> partsOf(volume, cluster).stream().anyMatch(Volume::isOurs))
            .allMatch(usage::needs);
  }

  private static List<HasMetadata> partsOf(String volume, ClusterAccess cluster) {
    List<HasMetadata> parts = new ArrayList<>();
    cluster.get(AzureVolumePopulator.class, volume).ifPresent(parts::add);
    cluster.get(PersistentVolumeClaim.class, volume).ifPresent(parts::add);
    return parts.stream().anyMatch(Volume::isForeign) ? List.of() : parts;
  }
}
