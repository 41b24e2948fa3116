package io.operatortoolkit.benchmarks.comparison;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/** The values of one figure, in rising order. It may be empty, and then its median is NaN. */
record Sample(List<Double> values) {
  Sample {
    values = values.stream().sorted().toList();
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  double median() {
    int count = values.size();
    return isEmpty() ? Double.NaN : (values.get((count - 1) / 2) + values.get(count / 2)) / 2;
  }

  double least() {
    return values.get(0);
  }

  double most() {
    return values.get(values.size() - 1);
  }

  /** Drops what is not finite, as when the function needs a figure that was not measured. */
  Sample map(DoubleUnaryOperator function) {
    return new Sample(
        values.stream().map(function::applyAsDouble).filter(Double::isFinite).toList());
  }

  /** The median, and then the spread if there is one. */
  @Override
  public String toString() {
    if (isEmpty()) {
      return "";
    }
    String spread = " (" + format(least()) + "–" + format(most()) + ")";
    return format(median()) + (format(least()).equals(format(most())) ? "" : spread);
  }

  /** Three significant digits, or all that stand before the point. */
  static String format(double value) {
    BigDecimal rounded =
        Math.abs(value) >= 100
            ? BigDecimal.valueOf(Math.round(value))
            : BigDecimal.valueOf(value).round(new MathContext(3));
    return new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(rounded);
  }
}
