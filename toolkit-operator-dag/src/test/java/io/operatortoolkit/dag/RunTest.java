package io.operatortoolkit.dag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.operatortoolkit.dag.OperandOutcome.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunTest {
  private final List<String> calls = new ArrayList<>();

  @Test
  void anOperandsFunctionsRunInOrderAndReceiveWhatEnsureReturned() throws Exception {
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              var first =
                  g.operand("first")
                      .ensure(String::length)
                      .wantedWhen(c -> calls.add("wanted " + c))
                      .stopAfterChange(length -> !calls.add("changed " + length))
                      .readyWhen((c, length) -> Verdict.of(calls.add("ready " + length), "up"))
                      .afterReady((c, length) -> calls.add("after " + c + length))
                      .delete(c -> calls.add("delete"));
              g.operand("second")
                  .requires(first)
                  .ensureVoid(c -> calls.add("second"))
                  .delete(c -> true);
            });

    GraphOutcome outcome = graph.run("shop");

    assertThat(calls)
        .containsExactly("wanted shop", "changed 4", "ready 4", "after shop4", "second");
    assertThat(outcome.summary()).isEqualTo("2 operands are ready");
    assertThat(outcome.operand("first").summary()).isEqualTo("first is ready: up");
    assertThat(outcome.requeueAfter()).isEmpty();
    assertThatThrownBy(() -> outcome.operand("third")).hasMessageContaining("\"third\"");
  }

  @Test
  void aChangeStopsTheOperandAndItsDependentsAndAsksToComeBackAtOnce() throws Exception {
    OperandGraph<Boolean> graph =
        OperandGraph.of(
            g -> {
              var a =
                  g.operand("a")
                      .ensure(changes -> changes)
                      .stopAfterChange(changed -> changed)
                      .afterReady((c, changed) -> calls.add("after a"));
              g.operand("b").requires(a).ensure(c -> calls.add("b"));
              g.operand("c").ensure(c -> calls.add("c")).readyWhen((c, r) -> readyFor(60));
            });

    GraphOutcome outcome = graph.run(true);

    assertThat(calls).containsExactly("c");
    assertThat(outcome.requeueAfter()).contains(Duration.ZERO);
    assertThat(outcome.summary()).isEqualTo("Waiting for a: just changed");
    assertThat(graph.run(false).isDone()).isTrue();
  }

  @Test
  void theShortestDelayWinsAndADeleteAsksForItsOwnUntilGone() throws Exception {
    OperandGraph<Boolean> graph =
        OperandGraph.of(
            g -> {
              g.operand("a").ensure(c -> 1).readyWhen((c, r) -> readyFor(60));
              g.operand("b")
                  .ensure(c -> 1)
                  .readyWhen((c, r) -> readyFor(20))
                  .delete(gone -> gone, Duration.ofSeconds(5));
            });

    assertThat(graph.run(false).requeueAfter()).contains(Duration.ofSeconds(20));
    assertThat(graph.cleanUp(false).requeueAfter()).contains(Duration.ofSeconds(5));
    assertThat(graph.cleanUp(true).requeueAfter()).isEmpty();
  }

  @Test
  void cleanUpKeepsItsOrderThroughAnOperandThatHasNoDelete() throws Exception {
    OperandGraph<Boolean> graph =
        OperandGraph.of(
            g -> {
              var a = g.operand("a").ensure(c -> 1).delete(c -> calls.add("delete a"));
              var b = g.operand("b").requires(a).ensure(c -> 1);
              g.operand("c").requires(b).ensure(c -> 1).delete(gone -> gone);
            });

    assertThat(graph.cleanUp(false).operands())
        .extracting(OperandOutcome::summary)
        .containsExactly(
            "a is blocked: needed by b",
            "b is blocked: needed by c",
            "Waiting for c: being deleted");
    assertThat(calls).isEmpty();
    assertThat(graph.cleanUp(true).summary()).isEqualTo("No operands remain");
    assertThat(calls).containsExactly("delete a");
  }

  @Test
  void aFailureNamesItsStepAndKeepsWhatWasThrown() throws Exception {
    IOException checked = new IOException("disk full");
    StackOverflowError error = new StackOverflowError();
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              g.operand("a").ensure(c -> raise(error));
              g.operand("b").ensure(c -> 1).afterReady((c, r) -> raise(checked));
              g.operand("c").ensure(c -> 1).wantedWhen(c -> raise(checked)).delete(c -> true);
              g.operand("d").ensure(c -> 1).wantedWhen(c -> false).delete(c -> raise(checked));
              g.operand("e").ensure(c -> 1).readyWhen((c, r) -> null);
            });

    GraphOutcome outcome = graph.run("shop");

    assertThat(outcome.errors()).hasSize(5).startsWith(error, checked, checked, checked);
    assertThat(outcome.operands())
        .extracting(OperandOutcome::message)
        .containsExactly(
            "java.lang.StackOverflowError",
            "step after ready: disk full",
            "wantedWhen: disk full",
            "delete: disk full",
            "ready check: it returned null");
  }

  @Test
  void theSummaryIsOneShortLineWithFailuresFirst() throws Exception {
    String huge = "first\r\nsecond " + "😀".repeat(50_000);
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              for (String name : List.of("a", "b", "c", "d")) {
                var slow =
                    g.operand(name).ensure(c -> 1).readyWhen((c, r) -> Verdict.waiting("slow"));
                g.operand("after " + name).requires(slow).ensure(c -> 1);
              }
              g.operand("e").ensure(c -> raise(new IOException(huge)));
            });

    GraphOutcome outcome = graph.run("shop");

    assertThat(outcome.summary())
        .isEqualTo(
            "e failed: first second "
                + "😀".repeat(287)
                + "...; Waiting for a: slow; Waiting for b: slow; and 2 more");
    assertThat(outcome.operand("e").message()).isEqualTo(huge);
  }

  @Test
  void nothingRunsWhileSuspendedNotEvenCleanUp() throws Exception {
    OperandGraph<String> plain =
        OperandGraph.of(
            g ->
                g.operand("a")
                    .ensure(c -> calls.add("ensure"))
                    .wantedWhen(c -> calls.add("wanted"))
                    .delete(c -> calls.add("delete")));
    var graph = plain.suspendedWhen("paused"::equals).suspendedWhen("frozen"::equals);

    for (GraphOutcome outcome : List.of(graph.run("paused"), graph.cleanUp("frozen"))) {
      assertThat(outcome.isSuspended()).isTrue();
      assertThat(outcome.isDone()).isFalse();
      assertThat(outcome.summary()).isEqualTo("Suspended");
      assertThat(outcome.operand("a").state()).isEqualTo(State.SUSPENDED);
    }
    assertThat(calls).isEmpty();
    assertThat(graph.run("live").summary()).isEqualTo("1 operand is ready");
  }

  @Test
  void anEmptyGraphIsDoneUnlessSuspended() throws Exception {
    OperandGraph<String> graph = OperandGraph.of(g -> {});

    assertThat(graph.run("shop").isDone()).isTrue();
    assertThat(graph.suspendedWhen(c -> true).cleanUp("shop").isDone()).isFalse();
  }

  @Test
  void namesAndMessagesStayTextInMermaid() throws Exception {
    OperandGraph<String> graph =
        OperandGraph.of(
            g ->
                g.operand("end\"] --> <b>é direction TB")
                    .ensure(c -> 1)
                    .readyWhen((c, r) -> Verdict.waiting("`a`\n%% #1;")));
    String name = "end#34;#93; --#62; #60;b#62;é direction#32;TB";

    assertThat(graph.toMermaid()).isEqualTo("flowchart TD\n  n0[\"" + name + "\"]\n");
    assertThat(graph.run("shop").toMermaid())
        .contains("n0[\"" + name + "<br>waiting: #96;a#96; #37;#37; #35;1#59;\"]:::waiting\n");
  }

  private static Verdict readyFor(int seconds) {
    return Verdict.ready().requeueAfter(Duration.ofSeconds(seconds));
  }

  private static <T extends Throwable> boolean raise(T thrown) throws T {
    throw thrown;
  }
}
