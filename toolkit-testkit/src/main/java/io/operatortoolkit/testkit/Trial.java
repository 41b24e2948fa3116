package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A run in which one thing goes wrong. After each step, it must be where the rehearsal was. */
final class Trial {
  private final Script script;
  private final Rehearsal clean;
  private final Point point;
  private final Run run;

  private Trial(Script script, Rehearsal clean, Point point, Run run) {
    this.script = script;
    this.clean = clean;
    this.point = point;
    this.run = run;
  }

  /** Returns whether the point was reached, and throws if the run went wrong. */
  static boolean play(Script script, Rehearsal clean, Point point) {
    try (var run = new Run(script, point, clean.firstWatches())) {
      return new Trial(script, clean, point, run).play();
    }
  }

  private boolean play() {
    int step = 0;
    for (; step < point.step(); step++) {
      run.take(step);
      settle(step, Duration.ZERO);
    }
    if (point.write() == null) {
      run.journal.strike(run.life());
    }
    run.take(step);
    run.settle(script.calm, patience(), () -> amiss(point.step()), run.journal::hasStruck);
    if (!run.journal.hasStruck()) {
      return false;
    }

    if (point.kind() == Point.Kind.LAG) {
      awaitHeldEvent();
    }
    endure();
    if (point.movesOn()) {
      run.take(++step);
      endure();
    }
    if (point.kind() == Point.Kind.LAG) {
      run.life().releaseEvents();
      run.journal.stir();
    } else {
      run.restart();
    }
    // The state may be right already, and the harm still to come.
    settle(step, script.calm);
    while (++step < script.steps.size()) {
      run.take(step);
      settle(step, step == script.steps.size() - 1 ? script.calm : Duration.ZERO);
    }
    return true;
  }

  /** Or an operator that is slow to begin would count as idle, and the lag end before it began. */
  private void awaitHeldEvent() {
    // An event that was on its way is held without being counted, so silence is no failure here.
    Duration limit = script.undisturbedPatience().dividedBy(2);
    run.settle(
        script.calm,
        script.undisturbedPatience(),
        () -> amiss(point.step()),
        () -> run.life().hasHeldAnEvent() || run.journal.idleFor().compareTo(limit) > 0);
  }

  /** Lets the operator do all that it will in its present plight. */
  private void endure() {
    if (point.kind() == Point.Kind.LAG) {
      run.awaitCalm(script.calm);
    } else {
      run.life().bury();
    }
  }

  private void settle(int step, Duration calm) {
    run.settle(calm, patience(), () -> amiss(step), () -> false);
  }

  private Duration patience() {
    return run.journal.hasStruck() ? script.patience : script.undisturbedPatience();
  }

  private List<String> amiss(int step) {
    Set<String> types = new HashSet<>(clean.writtenTypes());
    types.addAll(run.journal.writtenTypes);
    List<String> lines =
        new ArrayList<>(
            run.snapshot(types).differencesFrom(clean.states().get(step), types, script));
    lines.addAll(run.unmet());
    List<String> deletes = wrongDeletes();
    if (!run.journal.hasStruck() && !(lines.isEmpty() && deletes.isEmpty())) {
      lines.add("Nothing had been disturbed yet, so this varies by itself.");
    }
    if (!deletes.isEmpty()) {
      lines.addAll(0, deletes);
      throw run.failure(lines);
    }
    return lines;
  }

  /** An object that is deleted and made again looks the same, and has lost what it held. */
  private List<String> wrongDeletes() {
    return run.journal.writes().stream()
        .filter(Write::isDelete)
        // Among generated names, it may rightly clear away a double.
        .filter(write -> write.verb().equals("deletecollection") || !write.target().contains("*"))
        .filter(write -> !script.ignores(write.target()))
        .filter(write -> clean.writes().stream().noneMatch(other -> excuses(other, write)))
        .map(write -> "deleted, which the undisturbed run had not: " + write.target())
        .toList();
  }

  private boolean excuses(Write undisturbed, Write delete) {
    return undisturbed.isDelete()
        && undisturbed.target().equals(delete.target())
        && undisturbed.step() <= delete.step()
        && undisturbed.step() >= Math.min(point.step(), delete.step());
  }
}
