package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.internal.Cause;
import io.operatortoolkit.controller.internal.WorkQueue.Lane;
import io.operatortoolkit.core.ObjectKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * The reconciler of a {@link StatelessAction}. An object whose action cannot start is not queued
 * for it, but checked again later: by then the action may be needless.
 */
record ActionStarter<T extends HasMetadata>(
    StatelessAction.Check<T> when,
    Function<? super T, String> naming,
    int atOnce,
    ActionRun.Plan<T> plan)
    implements Reconciler<T> {

  /** It outlasts a term, so that an action that is slow to end keeps its name. */
  private static final class Slots {
    /** The running actions, with the objects that found each one's name taken. */
    private final Map<String, Set<ObjectKey>> running = new HashMap<>();

    private final Set<ObjectKey> waitingForAny = new LinkedHashSet<>();

    synchronized Set<String> names() {
      return Set.copyOf(running.keySet());
    }

    synchronized boolean take(String name, ObjectKey key, int limit) {
      Set<ObjectKey> waiting = running.get(name);
      if (waiting == null && running.size() < limit) {
        running.put(name, new LinkedHashSet<>());
        return true;
      }
      (waiting == null ? waitingForAny : waiting).add(key);
      return false;
    }

    /** Returns the objects to check again. */
    synchronized Set<ObjectKey> free(String name) {
      Set<ObjectKey> waiting = Objects.requireNonNull(running.remove(name));
      waiting.addAll(waitingForAny);
      waitingForAny.clear();
      return waiting;
    }
  }

  @Override
  public Result reconcile(T object, ReconcileContext<T> context) throws Exception {
    Reconciliation<T> run = (Reconciliation<T>) context;
    ControllerRunner<T> runner = run.runner;
    Slots slots = runner.stateOf(this, Slots.class, Slots::new);
    Set<String> runningBefore = slots.names();
    if (!when.holds(object, run)) {
      return Result.done();
    }
    String name = Objects.requireNonNull(naming.apply(object), "The action's name is null");
    if (!slots.take(name, run.key, atOnce)) {
      return Result.done();
    }
    Runnable free =
        () ->
            slots
                .free(name)
                .forEach(key -> runner.queue.add(key, Lane.BACKLOG, Cause.of("an action ended")));
    if (runningBefore.contains(name)) {
      // That action ended during the check, whose answer may thus be out of date.
      free.run();
      return Result.done().requeueAfter(Duration.ZERO);
    }
    boolean started = false;
    try {
      started = runner.spawn("action", run.term, new ActionRun<>(name, plan, run, free));
    } finally {
      if (!started) {
        free.run();
      }
    }
    return Result.done();
  }
}
