package io.operatortoolkit.benchmarks.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlanTest {
  @Test
  void eachSideGoesFirstOnce() {
    assertThat(Plan.FULL.trials())
        .filteredOn(trial -> trial.size() == 1000 && trial.step() == Step.CONVERGE)
        .map(Trial::side)
        .hasToString("[toolkit, josdk, bare, josdk, bare, toolkit, bare, toolkit, josdk]");
  }

  @Test
  void tenThousandWebsitesConvergeOnceAndRestartInEveryRound() {
    assertThat(Plan.FULL.trials())
        .filteredOn(trial -> trial.size() == 10_000 && trial.side() == Side.JOSDK)
        .map(trial -> trial.step() + " " + trial.round())
        .containsExactly("converge 1", "restart 1", "restart 2", "restart 3");
  }
}
