package io.operatortoolkit.dag;

import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A job on its way through an executor. Either it is withdrawn before it starts and never runs, or
 * it runs and reports exactly once. A {@code Future} would not do: once cancelled, it no longer
 * tells when its work has really returned.
 */
final class JobTask implements Runnable {

  /** What a task sends back. It is interrupted if anyone but the run interrupted its thread. */
  record Report(Plan.Job job, OperandOutcome outcome, boolean interrupted) {}

  private final Plan.Job job;
  private final Supplier<OperandOutcome> work;
  private final Queue<Report> reports;

  private boolean started;
  private boolean cancelled;
  private @Nullable Thread runner;

  JobTask(Plan.Job job, Supplier<OperandOutcome> work, Queue<Report> reports) {
    this.job = job;
    this.work = work;
    this.reports = reports;
  }

  @Override
  public void run() {
    if (!begin()) {
      return;
    }
    OperandOutcome outcome;
    try {
      outcome = work.get();
    } catch (Throwable thrown) {
      // Operands' own errors are outcomes by now, but the run must hear back even if tracing
      // throws.
      outcome = OperandOutcome.failed(job.name(), "", thrown);
    }
    reports.add(new Report(job, outcome, end()));
  }

  /** Keeps it from starting, if it has not. Returns whether that worked, so no report will come. */
  synchronized boolean withdraw() {
    if (!started) {
      cancelled = true;
    }
    return !started;
  }

  /** Interrupts it while it runs, and never the thread's next task. */
  synchronized void interrupt() {
    if (runner != null) {
      cancelled = true;
      runner.interrupt();
    }
  }

  private synchronized boolean begin() {
    if (cancelled) {
      return false;
    }
    started = true;
    runner = Thread.currentThread();
    return true;
  }

  private synchronized boolean end() {
    runner = null;
    if (cancelled) {
      // The interruption was the run's own, and means nothing to the thread's owner.
      Thread.interrupted();
    }
    return Thread.currentThread().isInterrupted();
  }
}
