package io.operatortoolkit.webhook;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double up to five seconds: admission is down meanwhile, so they stay short. */
final class Backoff {
  private static final long FIRST_MILLIS = 100;
  private static final long LONGEST_MILLIS = 5000;

  private long millis = FIRST_MILLIS;

  Duration next() {
    long jittered = ThreadLocalRandom.current().nextLong(millis / 2, millis);
    millis = Math.min(2 * millis, LONGEST_MILLIS);
    return Duration.ofMillis(jittered);
  }

  void reset() {
    millis = FIRST_MILLIS;
  }

  /** False if the thread was interrupted. */
  static boolean sleep(Duration pause) {
    try {
      Thread.sleep(pause.toMillis());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
