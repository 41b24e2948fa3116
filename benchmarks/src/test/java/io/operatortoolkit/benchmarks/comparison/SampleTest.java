package io.operatortoolkit.benchmarks.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleTest {
  private static Sample of(Double... values) {
    return new Sample(List.of(values));
  }

  @Test
  void theMedianIsTheMiddleValueOrBetweenTheTwo() {
    assertThat(of(90.0, 1.0, 2.0).median()).isEqualTo(2);
    assertThat(of(90.0, 1.0, 2.0, 4.0).median()).isEqualTo(3);
    assertThat(of().median()).isNaN();
  }

  @Test
  void theSpreadShowsOnlyIfThereIsOne() {
    assertThat(of(2.5, 1.0, 30.0)).hasToString("2.5 (1–30)");
    assertThat(of(4.0001, 4.0)).hasToString("4");
    assertThat(of()).hasToString("");
  }

  @Test
  void aRatioToWhatWasNotMeasuredIsEmpty() {
    assertThat(of(1.0).map(value -> value / of().median()).isEmpty()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {"0 0", "0.012345 0.0123", "1.256 1.26", "99.96 100", "40001.4 40,001"})
  void numbersKeepThreeDigitsAndAllWholeOnes(double value, String text) {
    assertThat(Sample.format(value)).isEqualTo(text);
  }
}
