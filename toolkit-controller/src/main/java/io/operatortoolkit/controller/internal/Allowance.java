package io.operatortoolkit.controller.internal;

import java.time.Duration;

/** A token bucket in one number: a burst is free, and after it one use per interval. */
final class Allowance {
  private final long interval;
  private final int burst;

  /** The nano time at which the bucket is full again. */
  private long fullAt;

  Allowance(Duration interval, int burst, long now) {
    this.interval = interval.toNanos();
    this.burst = burst;
    this.fullAt = now;
  }

  void use(long now) {
    fullAt = (isFull(now) ? now : fullAt) + interval;
  }

  /** How long until the next use is allowed. */
  Duration waitAt(long now) {
    return Duration.ofNanos(Math.max(0, fullAt - now - (burst - 1) * interval));
  }

  boolean isFull(long now) {
    return fullAt - now <= 0;
  }
}
