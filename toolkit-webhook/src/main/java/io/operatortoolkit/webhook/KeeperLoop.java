package io.operatortoolkit.webhook;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a keeper's passes when woken, when one is due and after a failure, until interrupted. */
final class KeeperLoop implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateManager.class);

  /** Bounds the harm of a clock that jumps, or of a machine that was suspended. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final CertificateKeeper keeper;
  private final Clock clock;
  private final long paceNanos;
  private final long burstNanos;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Backoff backoff = new Backoff();
  private long nextSlot;
  private volatile boolean startedUp;
  private volatile String trouble = "";

  /** Against a controller that keeps undoing our writes: after a burst, two passes a second. */
  KeeperLoop(CertificateKeeper keeper, Clock clock) {
    this(keeper, clock, 60, Duration.ofMillis(500));
  }

  KeeperLoop(CertificateKeeper keeper, Clock clock, int burst, Duration pace) {
    this.keeper = keeper;
    this.clock = clock;
    this.paceNanos = pace.toNanos();
    this.burstNanos = (burst - 1) * paceNanos;
    this.nextSlot = System.nanoTime() - burstNanos;
  }

  void wake() {
    wakeUps.release();
  }

  /** Once started up, only an invalid certificate counts: an API outage must not stop admission. */
  Optional<String> whyNotReady() {
    boolean valid = keeper.served().filter(served -> served.isValidAt(clock.instant())).isPresent();
    if (startedUp && valid) {
      return Optional.empty();
    }
    String state =
        startedUp ? "the webhook certificate has expired" : "the webhook certificate is not set up";
    String cause = trouble;
    return Optional.of(cause.isEmpty() ? state : state + ": " + cause);
  }

  @Override
  public void run() {
    try {
      while (true) {
        pace();
        wakeUps.drainPermits();
        Duration wait = pass();
        if (wakeUps.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS)) {
          LOG.trace("Woken by a change");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void pace() throws InterruptedException {
    long ahead = Math.max(nextSlot - System.nanoTime(), -burstNanos);
    nextSlot = System.nanoTime() + ahead + paceNanos;
    TimeUnit.NANOSECONDS.sleep(ahead);
  }

  /** Returns how long to wait for the next. */
  private Duration pass() {
    Instant start = clock.instant();
    List<CertificateTrouble> troubles;
    try {
      troubles = keeper.pass();
    } catch (RuntimeException e) {
      LOG.error("The certificate manager failed, and will try again", e);
      troubles = List.of(new CertificateTrouble(e.toString()));
    }
    if (troubles.stream().allMatch(CertificateTrouble::isTolerable)) {
      startedUp = true;
    }
    report(troubles);
    if (!troubles.isEmpty()) {
      return backoff.next();
    }
    backoff.reset();
    Instant due = keeper.nextDeadline(start).orElse(start.plus(LONGEST_WAIT));
    return Collections.min(List.of(Duration.between(clock.instant(), due), LONGEST_WAIT));
  }

  private void report(List<CertificateTrouble> troubles) {
    String text =
        troubles.stream()
            .filter(each -> !each.isRace())
            .map(CertificateTrouble::text)
            .collect(Collectors.joining("; "));
    if (!text.isEmpty() && !text.equals(trouble) && !Thread.currentThread().isInterrupted()) {
      LOG.warn("{}", text);
    }
    trouble = text;
  }
}
