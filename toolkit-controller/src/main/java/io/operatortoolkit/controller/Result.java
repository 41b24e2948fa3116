package io.operatortoolkit.controller;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a reconcile that did not fail ended. Whichever it is, the object is reconciled again when it,
 * or anything that the reconcile read or applied, changes.
 */
public final class Result {
  private static final Result DONE = new Result(null, null);

  private final @Nullable String waitingFor;
  private final @Nullable Duration delay;

  private Result(@Nullable String waitingFor, @Nullable Duration delay) {
    this.waitingFor = waitingFor;
    this.delay = delay;
  }

  /** All is as it should be. */
  public static Result done() {
    return DONE;
  }

  /**
   * The work is not finished. The message goes into the {@code Ready} condition, if the controller
   * reports one. After a clean-up, the finalizer stays.
   */
  public static Result waiting(String message) {
    return new Result(Objects.requireNonNull(message, "message"), null);
  }

  /** Also reconciles again after this long, for what no watch can see. */
  public Result requeueAfter(Duration delay) {
    return new Result(waitingFor, delay.isNegative() ? Duration.ZERO : delay);
  }

  @Nullable String waitingFor() {
    return waitingFor;
  }

  @Nullable Duration delay() {
    return delay;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Result that
        && Objects.equals(waitingFor, that.waitingFor)
        && Objects.equals(delay, that.delay);
  }

  @Override
  public int hashCode() {
    return Objects.hash(waitingFor, delay);
  }

  @Override
  public String toString() {
    return (waitingFor == null ? "done" : "waiting: " + waitingFor)
        + (delay == null ? "" : ", again after " + delay);
  }
}
