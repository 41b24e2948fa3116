package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A fault that a test has staged. It lasts until it is lifted, or until its owner is closed. */
public final class Fault {
  private final String description;
  private final CountDownLatch lifted = new CountDownLatch(1);
  private final AtomicInteger hits = new AtomicInteger();
  private final Runnable onLift;

  Fault(String description, Runnable onLift) {
    this.description = description;
    this.onLift = onLift;
  }

  /** Ends the fault, and lets through whatever it holds or delays. */
  public void lift() {
    lifted.countDown();
    onLift.run();
  }

  /** How many requests, watch events or pods it has struck so far. */
  public int hits() {
    return hits.get();
  }

  /** Waits until it has struck once: for a fault that holds, until something is being held. */
  public Fault awaitHit() {
    return awaitHits(1);
  }

  /**
   * Waits until it has struck at least that often.
   *
   * @throws IllegalStateException after three minutes
   */
  public Fault awaitHits(int count) {
    Poll.until("\"" + description + "\" has " + count + " hit(s)", () -> hits() >= count);
    return this;
  }

  void hit() {
    hits.incrementAndGet();
  }

  boolean isLifted() {
    return lifted.getCount() == 0;
  }

  void awaitLift() throws InterruptedException {
    lifted.await();
  }

  void awaitLift(Duration atMost) throws InterruptedException {
    var unused = lifted.await(atMost.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public String toString() {
    return description;
  }
}
