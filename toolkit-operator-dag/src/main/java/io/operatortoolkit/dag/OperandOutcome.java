package io.operatortoolkit.dag;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What became of one operand in one run. */
public final class OperandOutcome {
  private final String name;
  private final State state;
  private final String message;
  private final Optional<Throwable> error;
  private final Optional<Duration> requeueAfter;

  OperandOutcome(
      String name,
      State state,
      String message,
      Optional<Throwable> error,
      Optional<Duration> requeueAfter) {
    this.name = name;
    this.state = state;
    this.message = message;
    this.error = error;
    this.requeueAfter = requeueAfter;
  }

  /** The operand's name. */
  public String name() {
    return name;
  }

  /** How far it came. */
  public State state() {
    return state;
  }

  /** Why, for people; may be empty. */
  public String message() {
    return message;
  }

  /** What it threw, unwrapped, when it failed. */
  public Optional<Throwable> error() {
    return error;
  }

  /** When it asked to be run again; zero means at once. */
  public Optional<Duration> requeueAfter() {
    return requeueAfter;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OperandOutcome that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(name, state, message, error, requeueAfter);
  }

  @Override
  public String toString() {
    return name + " " + state + (message.isEmpty() ? "" : ": " + message);
  }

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
