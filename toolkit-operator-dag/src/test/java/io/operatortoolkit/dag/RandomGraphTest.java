package io.operatortoolkit.dag;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.dag.OperandOutcome.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterProperty;

/** Checks runs of random graphs against the rules, restated over the transitive closure. */
class RandomGraphTest {
  private final ExecutorService pool = Executors.newFixedThreadPool(4);

  enum Answer {
    YES,
    NO,
    THROWS
  }

  /** An operand's script. Each link picks one of the operands before it as a requirement. */
  record Script(List<Integer> links, Answer wanted, Answer ready, Answer gone) {}

  @Provide
  Arbitrary<List<Script>> graphs() {
    Arbitrary<Answer> answers =
        Arbitraries.frequency(
            Tuple.of(12, Answer.YES), Tuple.of(2, Answer.NO), Tuple.of(1, Answer.THROWS));
    return Combinators.combine(
            Arbitraries.integers().between(0, 100).list().ofMaxSize(3), answers, answers, answers)
        .as(Script::new)
        .list()
        .ofMaxSize(20);
  }

  @AfterProperty
  void stopThePool() throws InterruptedException {
    pool.shutdown();
    assertThat(pool.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
  }

  @Property(tries = 500, seed = "1")
  void exactlyTheOperandsThatMayRunDoSoInOrder(
      @ForAll("graphs") List<Script> scripts, @ForAll boolean cleanUp, @ForAll boolean parallel)
      throws InterruptedException {
    Model model = new Model(scripts, cleanUp);
    OperandGraph<List<String>> graph = parallel ? model.graph().parallel(pool) : model.graph();
    List<String> log = Collections.synchronizedList(new ArrayList<>());

    GraphOutcome outcome = cleanUp ? graph.cleanUp(log) : graph.run(log);

    List<State> states = model.all().mapToObj(model::expectedState).toList();
    assertThat(outcome.operands()).extracting(OperandOutcome::state).isEqualTo(states);
    assertThat(outcome.isDone()).isEqualTo(Set.of(State.READY, State.GONE).containsAll(states));
    assertThat(outcome.errors())
        .extracting(Throwable::getMessage)
        .isEqualTo(
            model.all().filter(i -> states.get(i) == State.FAILED).mapToObj(i -> "" + i).toList());
    if (!parallel) {
      assertThat(log).isEqualTo(model.serialLog());
    }
    assertThat(log).containsExactlyInAnyOrderElementsOf(model.serialLog());
    for (int i = 0; i < scripts.size(); i++) {
      for (int requirement : model.below.get(i)) {
        assertPrecedes(log, "checked " + requirement, "ensure " + i);
        assertPrecedes(log, "deleted " + i, "delete " + requirement);
      }
    }
  }

  private static void assertPrecedes(List<String> log, String earlier, String later) {
    if (log.contains(later)) {
      assertThat(log.subList(0, log.indexOf(later))).contains(earlier);
    }
  }

  private static final class Model {
    private final List<Script> scripts;
    private final boolean cleanUp;

    /** For each operand, all that it requires, directly or not. */
    private final List<Set<Integer>> below = new ArrayList<>();

    Model(List<Script> scripts, boolean cleanUp) {
      this.scripts = scripts;
      this.cleanUp = cleanUp;
      for (int i = 0; i < scripts.size(); i++) {
        Set<Integer> closure = new TreeSet<>(requirements(i));
        requirements(i).forEach(requirement -> closure.addAll(below.get(requirement)));
        below.add(closure);
      }
    }

    IntStream all() {
      return IntStream.range(0, scripts.size());
    }

    List<Integer> requirements(int i) {
      return i == 0 ? List.of() : scripts.get(i).links().stream().map(link -> link % i).toList();
    }

    boolean unwanted(int i) {
      return cleanUp
          || scripts.get(i).wanted() == Answer.NO
          || below.get(i).stream().anyMatch(j -> scripts.get(j).wanted() == Answer.NO);
    }

    boolean ensured(int i) {
      return !unwanted(i)
          && scripts.get(i).wanted() == Answer.YES
          && below.get(i).stream()
              .map(scripts::get)
              .allMatch(script -> script.wanted() == Answer.YES && script.ready() == Answer.YES);
    }

    boolean deleted(int i) {
      return unwanted(i)
          && all()
              .filter(j -> below.get(j).contains(i))
              .allMatch(j -> scripts.get(j).gone() == Answer.YES);
    }

    State expectedState(int i) {
      Script script = scripts.get(i);
      if (ensured(i)) {
        return stateAfter(script.ready(), State.READY, State.WAITING);
      }
      if (deleted(i)) {
        return stateAfter(script.gone(), State.GONE, State.DELETING);
      }
      return !unwanted(i) && script.wanted() == Answer.THROWS ? State.FAILED : State.BLOCKED;
    }

    List<String> serialLog() {
      List<String> log = new ArrayList<>();
      all().filter(this::ensured).forEach(i -> log.addAll(List.of("ensure " + i, "checked " + i)));
      all()
          .map(i -> scripts.size() - 1 - i)
          .filter(this::deleted)
          .forEach(i -> log.addAll(List.of("delete " + i, "deleted " + i)));
      return log;
    }

    OperandGraph<List<String>> graph() {
      List<Operand<?, ?>> operands = new ArrayList<>();
      return OperandGraph.of(g -> all().forEach(i -> operands.add(define(g, i, operands))));
    }

    private Operand<?, ?> define(
        OperandGraph.Definition<List<String>> g, int i, List<Operand<?, ?>> earlier) {
      Script script = scripts.get(i);
      return g.operand("operand " + i)
          .requires(requirements(i).stream().map(earlier::get).toArray(Operand<?, ?>[]::new))
          .ensure(log -> log.add("ensure " + i))
          .wantedWhen(log -> give(script.wanted(), i))
          .readyWhen(
              (log, added) -> {
                log.add("checked " + i);
                return Verdict.of(give(script.ready(), i), "");
              })
          .delete(
              log -> {
                log.add("delete " + i);
                log.add("deleted " + i);
                return give(script.gone(), i);
              });
    }

    private static State stateAfter(Answer answer, State yes, State no) {
      return switch (answer) {
        case YES -> yes;
        case NO -> no;
        case THROWS -> State.FAILED;
      };
    }

    private static boolean give(Answer answer, int operand) throws IOException {
      if (answer == Answer.THROWS) {
        throw new IOException("" + operand);
      }
      return answer == Answer.YES;
    }
  }
}
