package io.operatortoolkit.testkit;

import java.util.function.Predicate;

/** A staged fault: which requests it takes, how many more, and what it does to them. */
final class FaultRule {
  private final Predicate<ProxiedRequest> filter;
  private final Effect effect;
  private final Fault fault;
  private int toSkip;
  private long left;

  FaultRule(Predicate<ProxiedRequest> filter, int toSkip, long times, Effect effect, Fault fault) {
    this.filter = filter;
    this.toSkip = toSkip;
    this.left = times;
    this.effect = effect;
    this.fault = fault;
  }

  /** Whether this request is to be struck. If so, it uses up one of the rule's turns. */
  synchronized boolean takes(ProxiedRequest request) {
    if (fault.isLifted() || left == 0 || !filter.test(request)) {
      return false;
    }
    if (toSkip > 0) {
      toSkip--;
      return false;
    }
    left--;
    return true;
  }

  synchronized void giveTurnBack() {
    left++;
  }

  Effect effect() {
    return effect;
  }

  Fault fault() {
    return fault;
  }
}
