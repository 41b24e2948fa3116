package io.operatortoolkit.controller.internal;

/**
 * Why a key is in the queue.
 *
 * @param removal whether one of the reasons is that an object disappeared
 */
public record Cause(String text, boolean removal) {

  public static Cause of(String text) {
    return new Cause(text, false);
  }

  /** Keeps this one's text. */
  Cause and(Cause other) {
    return other.removal && !removal ? new Cause(text, true) : this;
  }
}
