package io.operatortoolkit.benchmarks.comparison;

import static io.operatortoolkit.benchmarks.comparison.Step.CONVERGE;
import static io.operatortoolkit.benchmarks.comparison.Step.RESTART;
import static io.operatortoolkit.benchmarks.comparison.Step.SHARDS;
import static io.operatortoolkit.benchmarks.comparison.Step.SQUEEZE;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Which trials there are, and their order.
 *
 * @param websites the sizes of that workload
 * @param deployments the sizes of Moat's
 * @param large from this many Websites on, converging is too slow to repeat, and restarts get edits
 */
record Plan(List<Integer> websites, List<Integer> deployments, int large, int rounds) {
  /** Moat only restarts on this many, which gives the heap that does not depend on objects. */
  static final int FEW_DEPLOYMENTS = 10;

  private static final int SQUEEZE_ROUNDS = 2;

  static final Plan FULL =
      new Plan(List.of(100, 1000, 10_000), List.of(FEW_DEPLOYMENTS, 5000), 10_000, 3);
  static final Plan QUICK = new Plan(List.of(50, 200), List.of(FEW_DEPLOYMENTS, 300), 200, 1);

  Plan withSizes(List<Integer> sizes) {
    return new Plan(sizes, sizes, large, rounds);
  }

  Plan withRounds(int count) {
    return new Plan(websites, deployments, large, count);
  }

  /** Those of one workload and size are adjacent. In each round another side goes first. */
  List<Trial> trials() {
    List<Trial> trials = new ArrayList<>();
    // The largest come last, since their later rounds are what a slow machine can best do without.
    for (Workload workload : List.of(Workload.MOAT, Workload.WEBSITE)) {
      for (int size : workload == Workload.WEBSITE ? websites : deployments) {
        for (int round = 1; round <= rounds; round++) {
          List<Side> sides = new ArrayList<>(workload.sides);
          Collections.rotate(sides, 1 - round);
          for (Step step : Step.values()) {
            for (Side side : sides) {
              trials.add(new Trial(workload, size, step, side, round));
            }
          }
        }
      }
    }
    return trials.stream().filter(this::includes).toList();
  }

  boolean isLarge(Trial trial) {
    return trial.workload() == Workload.WEBSITE && trial.size() >= large;
  }

  private boolean includes(Trial trial) {
    Step step = trial.step();
    boolean moat = trial.workload() == Workload.MOAT;
    if (trial.side() == Side.BARE && (step != CONVERGE || isLarge(trial))) {
      return false;
    }
    if (moat && trial.size() <= FEW_DEPLOYMENTS) {
      return step == RESTART && trial.round() == 1;
    }
    return step == RESTART
        || (step == CONVERGE && (trial.round() == 1 || !(moat || isLarge(trial))))
        || (step == SQUEEZE && moat && trial.round() <= SQUEEZE_ROUNDS)
        || (step == SHARDS && moat && trial.side() == Side.TOOLKIT && trial.round() == 1);
  }
}
