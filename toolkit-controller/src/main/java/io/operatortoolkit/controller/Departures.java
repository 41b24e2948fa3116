package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.internal.CachedObject;
import io.operatortoolkit.controller.internal.Cause;
import io.operatortoolkit.controller.internal.EventRecorder;
import io.operatortoolkit.controller.internal.Store;
import io.operatortoolkit.controller.internal.Term;
import io.operatortoolkit.controller.internal.Threads;
import io.operatortoolkit.core.internal.ApiResource;
import io.operatortoolkit.core.internal.ApiServer;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.Selection;
import io.operatortoolkit.core.internal.Trees;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals with objects that are no longer in a controller's cache.
 *
 * <p>To a watch, leaving its selector looks just like deletion, so a live read tells them apart. An
 * object that left the controller's selector loses our finalizer, which nobody would ever remove,
 * and nothing is cleaned up. One that left only this replica's shard keeps it for the other shard.
 * What left while no leader was running is found by one list of metadata when a term begins.
 */
final class Departures<T extends HasMetadata> implements Duty<T> {
  private static final Logger log = LoggerFactory.getLogger(Departures.class);

  /** How long another shard gets to finish a deletion, and how often we look. */
  private static final Duration SHARD_PATIENCE = Duration.ofMinutes(15);

  private final Controller<T> controller;
  private final Services services;
  private final ApiServer server;
  private final Selection selection;
  private final Errand<T> releaseIfUnselected;

  Departures(Controller<T> controller, Services services) {
    this.controller = controller;
    this.services = services;
    this.server = services.server();
    this.selection = controller.primary.internalSelection();
    this.releaseIfUnselected = run -> release(run, server.get(run.ref()));
  }

  boolean isStillOurs(RawObject live) {
    return selection.matches(live) && services.shard().matches(live::label);
  }

  /** Whether anything needs doing about this object now that it has left the cache. */
  boolean matters(CachedObject last) {
    return controller.whenDeleted != null || (canLeave() && isHeld(new RawObject(last.tree())));
  }

  Errand<T> errandFor(CachedObject last) {
    return run -> {
      RawObject live = server.get(run.ref());
      if (live != null && live.uid().equals(last.uid())) {
        release(run, live);
      } else if (controller.whenDeleted != null) {
        run.aboutDeleted(last, live != null);
        controller.whenDeleted.reconcile(run.object(), run);
      }
    };
  }

  private void release(Reconciliation<T> run, @Nullable RawObject live) {
    if (controller.finalizer != null && live != null && isHeld(live) && !selection.matches(live)) {
      run.removeFinalizer(live, controller.finalizer.name());
      log.info(
          "{} is no longer selected: removed the finalizer {}, and cleaned nothing up",
          live,
          controller.finalizer.name());
    }
  }

  private boolean isHeld(RawObject object) {
    return controller.finalizer != null
        && object.finalizers().contains(controller.finalizer.name());
  }

  private boolean canLeave() {
    return !selection.labels().isEmpty() || !selection.fields().isEmpty();
  }

  /** This duty, if the controller needs it. */
  List<Duty<T>> duties() {
    boolean needed = controller.finalizer != null && (canLeave() || !services.shard().isEmpty());
    return needed ? List.of(this) : List.of();
  }

  @Override
  public String name() {
    return "finalizer-sweep";
  }

  @Override
  public void run(ControllerRunner<T> runner, Term term) {
    do {
      ApiResource resource = server.discovery().resolve(selection.type());
      List<Store> stores = runner.view.primaries();
      for (Store store : resource.namespaced() ? stores : stores.subList(0, 1)) {
        Selection everything = Selection.of(selection.type()).in(store.selection().scope());
        server.list(
            resource,
            (selection.name() == null ? everything : everything.named(selection.name()))
                .onlyMetadata(),
            object -> inspect(runner, term, object));
      }
    } while (!services.shard().isEmpty() && Threads.sleep(SHARD_PATIENCE));
  }

  private void inspect(ControllerRunner<T> runner, Term term, RawObject object) {
    if (!isHeld(object) || runner.view.primary(object.key()) != null) {
      return;
    }
    // Metadata cannot tell whether a field selector matches, so the errand's live read decides.
    if (!selection.labels().matches(object::label) || !selection.fields().isEmpty()) {
      runner.submit(object.key(), Cause.of("no longer selected"), releaseIfUnselected);
    } else if (object.isDeleting() && !services.shard().matches(object::label)) {
      Instant since = Instant.parse(Trees.text(object.metadata(), "deletionTimestamp"));
      if (since.plus(SHARD_PATIENCE).isBefore(services.clock().instant())) {
        services
            .events()
            .record(
                term,
                new EventRecorder.Subject(selection.type(), object.key(), object.uid(), true),
                "OutsideShard",
                ("Deletion waits for a clean-up, but the object is not in the shard \"%s\"."
                        + " If it is in no other, label it to match.")
                    .formatted(services.shard()));
      }
    }
  }
}
