package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.internal.Cause;
import io.operatortoolkit.controller.internal.WorkQueue.Lane;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * A controller that keeps something in step with each object: {@code ensure} while the object
 * lives, {@code delete} when it goes, and periodic functions beside them. It writes no status of
 * its own, so it suits kinds that belong to others. An object that leaves the selector is not
 * deleted.
 *
 * @param <T> the class of the reconciled objects
 */
public final class Sync<T extends HasMetadata> {
  private final Controller.Builder<T> controller;
  private final Set<String> tasks = new HashSet<>();
  private boolean hasDelete;

  private Sync(Controller.Builder<T> controller) {
    this.controller = controller;
  }

  /** Takes over a builder that says what to watch and cache, and finishes it. */
  public static <T extends HasMetadata> Sync<T> of(Controller.Builder<T> controller) {
    return new Sync<>(controller);
  }

  /**
   * Deletes with a finalizer, so that no deletion is missed.
   *
   * @see Controller.Builder#finalizer
   */
  public Sync<T> delete(String finalizer, Reconciler<T> function) {
    requireFirstDelete();
    controller.finalizer(finalizer, function);
    return this;
  }

  /**
   * Deletes with no finalizer, so that objects are never written or held up. The function gets the
   * last known version once a live read has shown that no object has its name: a successor inherits
   * what there is. It runs again while it fails or waits. A deletion is missed if no replica leads
   * at the time, or if the process ends before the function is done.
   */
  public Sync<T> delete(Reconciler<T> function) {
    requireFirstDelete();
    controller.whenDeleted(
        (last, context) -> deleteUnlessReplaced(function, (Reconciliation<T>) context));
    return this;
  }

  /** Like {@link #every(String, Duration, Duration, Task)}, with no start-up delay. */
  public Sync<T> every(String name, Duration period, Task task) {
    return every(name, period, Duration.ZERO, task);
  }

  /**
   * Adds a periodic function. It runs on a thread of its own, only on the leader, and is
   * interrupted when leadership ends. A run that throws is repeated with backoff.
   *
   * @param name a DNS label, for the thread and the log
   * @param period from the end of one run to the start of the next
   * @param startDelay from when this replica leads and its caches have synced to the first run
   */
  public Sync<T> every(String name, Duration period, Duration startDelay, Task task) {
    if (!tasks.add(name)) {
      throw new IllegalArgumentException(
          "There is a periodic function called " + name + " already");
    }
    controller.duty(new Periodic<>(name, startDelay, period, task::run));
    return this;
  }

  /** Finishes the controller. The function is not called for an object that is being deleted. */
  public Controller<T> ensure(Reconciler<T> function) {
    Objects.requireNonNull(function, "function");
    return controller.reconcile(
        (object, context) ->
            ((Reconciliation<T>) context)
                .trace.step("ensure", () -> function.reconcile(object, context)));
  }

  private void requireFirstDelete() {
    if (hasDelete) {
      throw new IllegalStateException("A sync has one delete, with a finalizer or without");
    }
    hasDelete = true;
  }

  private static <T extends HasMetadata> Result deleteUnlessReplaced(
      Reconciler<T> function, Reconciliation<T> run) throws Exception {
    if (run.hasSuccessor() || run.runner.controller.ignored.test(run.object())) {
      return Result.done();
    }
    Result result = run.trace.step("delete", () -> function.reconcile(run.object(), run));
    String waitingFor = result.waitingFor();
    if (waitingFor == null) {
      return result;
    }
    Duration delay = result.delay();
    if (delay != null) {
      run.runner.queue.schedule(run.key, Lane.BACKLOG, Cause.of("requeue"), delay);
    }
    throw new Errand.Unfinished(waitingFor);
  }

  /** Periodic work. It runs beside the reconciles, not in any object's turn. */
  @FunctionalInterface
  public interface Task {
    /** Does the work once. */
    void run(ClusterAccess cluster) throws Exception;
  }
}
