package io.operatortoolkit.controller;

import java.time.Duration;
import java.util.Locale;

/** How a turn ended, in the words of controller-runtime's {@code result} label. */
enum Ended {
  SUCCESS,
  ERROR,
  REQUEUE,
  REQUEUE_AFTER;

  final String label = name().toLowerCase(Locale.ROOT);

  static Ended with(Result result) {
    Duration delay = result.delay();
    return delay == null ? SUCCESS : delay.isZero() ? REQUEUE : REQUEUE_AFTER;
  }

  /** A vanished object and a cache that is behind are nobody's fault, and must page nobody. */
  static Ended with(Failure failure) {
    return switch (failure) {
      case OBSOLETE -> SUCCESS;
      case STALE -> REQUEUE;
      case OUTAGE, TERMINAL, NOT_OURS, ERROR -> ERROR;
    };
  }
}
