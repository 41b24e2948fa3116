package io.operatortoolkit.benchmarks.comparison;

import java.util.List;

/** A Markdown table. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(List<String> head) {
    add(head);
    text.append("|---".repeat(head.size())).append("|\n");
  }

  void add(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
