package io.operatortoolkit.dag;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * Decides what a run does with each operand, before any of them runs.
 *
 * <p>Being unwanted spreads to dependents. So all dependents of an operand that is to be deleted
 * are deleted too, and no requirement of one that is to be ensured is. An ensure therefore waits
 * only for requirements and a delete only for other deletes, and the two never wait for each other.
 */
final class Plan {

  /**
   * What to do with the operand at an index.
   *
   * @param waitsFor the indexes of the jobs that must be done first
   */
  record Job(
      int index,
      String name,
      boolean deletes,
      List<Integer> waitsFor,
      Supplier<OperandOutcome> work) {

    /** The serial order: ensures as defined, and then deletes in reverse. */
    int rank() {
      return deletes ? Integer.MAX_VALUE - index : index;
    }
  }

  private Plan() {}

  static <C> List<Job> toRun(List<Operand<C, ?>> operands, C context) throws InterruptedException {
    List<List<Integer>> dependents = dependents(operands);
    BitSet unwanted = new BitSet();
    List<Job> jobs = new ArrayList<>();
    for (Operand<C, ?> operand : operands) {
      if (Thread.interrupted()) {
        throw new InterruptedException("Interrupted before any operand ran");
      }
      int index = operand.index();
      List<Integer> requirements = operand.requirements().stream().map(Operand::index).toList();
      try {
        if (requirements.stream().anyMatch(unwanted::get) || !operand.isWanted(context)) {
          unwanted.set(index);
          jobs.add(delete(operand, dependents, context));
        } else {
          jobs.add(
              new Job(index, operand.name(), false, requirements, () -> operand.bringUp(context)));
        }
      } catch (Throwable thrown) {
        // Not knowing is no ground for a delete.
        OperandOutcome failure = OperandOutcome.failed(operand.name(), "wantedWhen: ", thrown);
        jobs.add(new Job(index, operand.name(), false, List.of(), () -> failure));
      }
    }
    return jobs;
  }

  static <C> List<Job> toCleanUp(List<Operand<C, ?>> operands, C context) {
    List<List<Integer>> dependents = dependents(operands);
    return operands.stream().map(operand -> delete(operand, dependents, context)).toList();
  }

  private static <C> Job delete(Operand<C, ?> operand, List<List<Integer>> dependents, C context) {
    int index = operand.index();
    return new Job(
        index, operand.name(), true, dependents.get(index), () -> operand.takeDown(context));
  }

  private static List<List<Integer>> dependents(List<? extends Operand<?, ?>> operands) {
    List<List<Integer>> dependents = new ArrayList<>();
    for (Operand<?, ?> operand : operands) {
      dependents.add(new ArrayList<>());
      for (Operand<?, ?> requirement : operand.requirements()) {
        dependents.get(requirement.index()).add(operand.index());
      }
    }
    return dependents;
  }
}
