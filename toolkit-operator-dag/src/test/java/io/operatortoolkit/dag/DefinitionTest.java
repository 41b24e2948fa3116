package io.operatortoolkit.dag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DefinitionTest {

  @Test
  void aNameIsUsedOnce() {
    assertRefused(
        "Two operands are named \"a\"",
        g -> {
          g.operand("a").ensure(c -> 1);
          g.operand("a").ensure(c -> 2);
        });
  }

  @Test
  void aNameIsOneLineOfText() {
    assertRefused("one line of text", g -> g.operand(" "));
    assertRefused("one line of text, but is \"a b\"", g -> g.operand("a\nb"));
  }

  @Test
  void anOperandWithoutEnsureIsNotSilentlyLeftOut() {
    assertRefused("\"a\" has no ensure", g -> g.operand("a"));
  }

  @Test
  void aKeptDraftCannotCloseACycleOrAddASecondOperand() {
    assertRefused(
        "\"a\" already has its ensure",
        g -> {
          var draft = g.operand("a");
          draft.requires(draft.ensure(c -> 1));
        });
    assertRefused(
        "\"a\" already has its ensure",
        g -> {
          var draft = g.operand("a");
          draft.ensure(c -> 1);
          draft.ensure(c -> 2);
        });
  }

  @Test
  void aRequirementBelongsToTheSameGraph() {
    Operand<String, ?> stranger = operandOfABuiltGraph();

    assertRefused("\"b\" requires \"a\" of another graph", g -> g.operand("b").requires(stranger));
  }

  @Test
  void aBuiltGraphCannotBeChanged() {
    assertThatThrownBy(() -> operandOfABuiltGraph().delete(c -> true))
        .hasMessageContaining("already built");
  }

  @Test
  void aSecondConditionDoesNotSilentlyReplaceTheFirst() {
    assertRefused(
        "\"a\" has wantedWhen twice",
        g -> g.operand("a").ensure(c -> 1).wantedWhen(c -> true).wantedWhen(c -> false));
  }

  @Test
  void whateverCanBecomeUnwantedNeedsADelete() {
    assertRefused(
        "\"a\" can become unwanted (it has a wantedWhen) but has no delete",
        g -> g.operand("a").ensure(c -> 1).wantedWhen(c -> true));
    assertRefused(
        "\"c\" can become unwanted (it requires \"b\", which can) but has no delete",
        g -> {
          var a = g.operand("a").ensure(c -> 1).wantedWhen(c -> true).delete(c -> true);
          var b = g.operand("b").requires(a).ensure(c -> 1).delete(c -> true);
          g.operand("c").requires(b).ensure(c -> 1);
        });
  }

  @Test
  void aDelayThatWouldSpinIsRefused() {
    assertRefused(
        "must be positive", g -> g.operand("a").ensure(c -> 1).delete(c -> true, Duration.ZERO));
    assertThatThrownBy(() -> Verdict.ready().requeueAfter(Duration.ofSeconds(-1)))
        .hasMessageContaining("must be positive");
  }

  @Test
  void requirementsAddUpAndCountOnce() {
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              var a = g.operand("a").ensure(c -> 1);
              var b = g.operand("b").ensure(c -> 1);
              g.operand("c").requires(a, a).requires(b, a).ensure(c -> 1);
            });

    assertThat(graph.toMermaid().lines().filter(line -> line.contains("-->")))
        .containsExactly("  n0 --> n2", "  n1 --> n2");
  }

  private static Operand<String, ?> operandOfABuiltGraph() {
    List<Operand<String, ?>> leaked = new ArrayList<>();
    OperandGraph.<String>of(g -> leaked.add(g.operand("a").ensure(c -> 1)));
    return leaked.get(0);
  }

  private static void assertRefused(String message, Consumer<OperandGraph.Definition<String>> g) {
    assertThatThrownBy(() -> OperandGraph.of(g)).hasMessageContaining(message);
  }
}
