package io.operatortoolkit.dag;

import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What became of one operand in one run.
 *
 * @param name the operand's name
 * @param state how far it came
 * @param message why, for people; may be empty
 * @param error what it threw, unwrapped, when it failed
 * @param requeueAfter when it asked to be run again; zero means at once
 */
public record OperandOutcome(
    String name,
    State state,
    String message,
    Optional<Throwable> error,
    Optional<Duration> requeueAfter) {

  /** How far an operand came. */
  public enum State {
    /** It is ensured and ready, and its step after ready has run. */
    READY,
    /** It is ensured, but its ready check said no. */
    WAITING,
    /** It changed something and stopped there. */
    CHANGED,
    /** Its delete ran, but it is not gone yet. */
    DELETING,
    /** It is unwanted or cleaned up, and gone. */
    GONE,
    /** One of its functions threw, or the executor rejected it. */
    FAILED,
    /** It did not run: a requirement is not ready or, for a delete, a dependent is not gone. */
    BLOCKED,
    /** It did not run, because the graph is suspended. */
    SUSPENDED
  }

  /** Whether it is as it should be: ready, or gone. */
  public boolean isDone() {
    return state == State.READY || state == State.GONE;
  }

  /** One line for an event: {@code Waiting for database: 1 of 3 replicas ready}. */
  public String summary() {
    return Summary.of(this);
  }

  OperandOutcome redacted(UnaryOperator<String> redact) {
    return new OperandOutcome(name, state, redact.apply(message), error, requeueAfter);
  }

  static OperandOutcome of(String name, State state, String message) {
    return new OperandOutcome(name, state, message, Optional.empty(), Optional.empty());
  }

  /** Call it on the thread that caught the error, whose interruption it keeps from being lost. */
  static OperandOutcome failed(String name, String prefix, Throwable error) {
    if (error instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    String text = error.getMessage();
    String message = prefix + (text == null || text.isBlank() ? error.getClass().getName() : text);
    return new OperandOutcome(name, State.FAILED, message, Optional.of(error), Optional.empty());
  }
}
