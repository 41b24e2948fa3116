package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * An undisturbed run, which the others are held against.
 *
 * @param states after each step
 * @param firstWatches the types that are watched before the first step
 * @param lags for each step, the watched types that had events in it
 */
record Rehearsal(
    List<Snapshot> states,
    List<Write> writes,
    Set<String> writtenTypes,
    Set<String> firstWatches,
    List<Set<String>> lags) {

  static Rehearsal play(Script script, Duration calm) {
    try (var run = new Run(script, null, Set.of())) {
      List<Snapshot> states = new ArrayList<>();
      List<Set<String>> lags = new ArrayList<>();
      Set<String> firstWatches = Set.of();
      for (int step = 0; step < script.steps.size(); step++) {
        Map<String, Integer> before = run.life().events();
        run.take(step);
        Snapshot state;
        int writes;
        do {
          run.converge(calm);
          writes = run.journal.attempts().size();
          state = run.snapshot(null);
        } while (writes != run.journal.attempts().size());
        states.add(state);
        var after = new TreeMap<>(run.life().events());
        after.entrySet().removeIf(it -> it.getValue().equals(before.getOrDefault(it.getKey(), 0)));
        lags.add(after.keySet());
        if (step == 0) {
          firstWatches = run.noteWatches();
        }
      }
      return new Rehearsal(
          states, run.journal.writes(), Set.copyOf(run.journal.writtenTypes), firstWatches, lags);
    }
  }

  /** The differences after the first step that has any. */
  List<String> differencesFrom(Rehearsal other, Script script) {
    Set<String> types = new HashSet<>(writtenTypes);
    types.addAll(other.writtenTypes);
    for (int step = 0; step < states.size(); step++) {
      String prefix = "after step " + script.steps.get(step).name() + ", ";
      List<String> lines = states.get(step).differencesFrom(other.states.get(step), types, script);
      if (!lines.isEmpty()) {
        return lines.stream().map(line -> prefix + line).toList();
      }
    }
    return List.of();
  }

  Set<Point> crashPoints(Script script) {
    Set<Point> points = new LinkedHashSet<>();
    for (int step = 0; step < states.size(); step++) {
      if (step > 0) {
        add(points, new Point(Point.Kind.CRASH_BEFORE, step, null, "", false), script);
      }
      for (Write write : writesIn(step)) {
        // To move on from here is to move on from after the write before it.
        points.add(new Point(Point.Kind.CRASH_BEFORE, step, write, "", false));
        add(points, new Point(Point.Kind.CRASH_AFTER, step, write, "", false), script);
      }
    }
    return points;
  }

  Set<Point> stalePoints(Script script) {
    Set<Point> points = new LinkedHashSet<>();
    for (int step = 0; step < states.size(); step++) {
      for (String type : step == 0 ? Set.<String>of() : lags.get(step)) {
        add(points, new Point(Point.Kind.LAG, step, null, type, false), script);
      }
      for (Write write : writesIn(step)) {
        if (lags.get(step).contains(write.type())) {
          add(points, new Point(Point.Kind.LAG, step, write, write.type(), false), script);
        }
      }
    }
    return points;
  }

  private List<Write> writesIn(int step) {
    return writes.stream().filter(write -> write.step() == step).toList();
  }

  private static void add(Set<Point> points, Point point, Script script) {
    points.add(point);
    if (script.canMoveOnFrom(point.step())) {
      points.add(new Point(point.kind(), point.step(), point.write(), point.type(), true));
    }
  }
}
