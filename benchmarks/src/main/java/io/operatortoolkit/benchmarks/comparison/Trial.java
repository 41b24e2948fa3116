package io.operatortoolkit.benchmarks.comparison;

/** One side's turn at one step. Rounds count from 1. */
record Trial(Workload workload, int size, Step step, Side side, int round) {
  Trial inRound(int other) {
    return new Trial(workload, size, step, side, other);
  }

  @Override
  public String toString() {
    return workload + "-" + size + "-" + step + "-" + side + "-" + round;
  }
}
