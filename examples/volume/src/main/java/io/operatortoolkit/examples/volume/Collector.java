package io.operatortoolkit.examples.volume;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.ReconcileContext;
import io.operatortoolkit.controller.Result;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only way that a populator or a claim is deleted. Each is judged by its own mark and its own
 * live reads, so nothing is forgotten in a crash, and a user who turns up between the two deletes
 * still saves the claim.
 */
final class Collector {
  private static final Logger log = LoggerFactory.getLogger(Collector.class);
  private static final Duration RECHECK = Duration.ofSeconds(10);

  /** Volumes are shared, and those of the Go operator have no labels, so no shard owns one. */
  static <T extends HasMetadata> Controller<T> of(Controller.Builder<T> parts, Grace grace) {
    return parts
        .inEveryShard()
        .ignoring(it -> !Volume.isOurs(it))
        .reconcile((part, context) -> collect(part, context, grace));
  }

  private static Result collect(HasMetadata part, ReconcileContext<?> context, Grace grace) {
    String name = part.getMetadata().getName();
    if (Usage.cached(context).needs(name)) {
      return Result.done();
    }
    // A superseded ReplicaSet that names it shows that its Deployment is here, and has moved on.
    if (grace.protects(part) && context.list(Usage.REPLICA_SETS, name).isEmpty()) {
      return Result.waiting("Its Deployment may be on its way").requeueAfter(RECHECK);
    }
    if (part instanceof PersistentVolumeClaim
        && context.get(AzureVolumePopulator.class, name).filter(Volume::isOurs).isPresent()) {
      return Result.waiting("The populator goes first");
    }
    if (Usage.live(context).needs(name)) {
      // After a gap in its watch, the cache may never hear of a user that came and went.
      return Result.done().requeueAfter(RECHECK);
    }
    context.deleteIfUnchanged(part);
    log.info("Deleted the {} {}, which nothing needs", part.getKind(), name);
    return Result.done();
  }

  private Collector() {}
}
