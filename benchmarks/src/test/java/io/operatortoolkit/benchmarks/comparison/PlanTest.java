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
  void whateverIsComparedHasThreeRounds() {
    assertThat(Plan.FULL.trials())
        .filteredOn(trial -> trial.step() != Step.SHARDS && trial.step() != Step.DEPLOYED)
        .allMatch(trial -> Plan.FULL.trials().contains(trial.inRound(1)))
        .allMatch(trial -> Plan.FULL.trials().contains(trial.inRound(2)))
        .allMatch(trial -> Plan.FULL.trials().contains(trial.inRound(3)));
  }
}
