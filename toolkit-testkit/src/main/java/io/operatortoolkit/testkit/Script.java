package io.operatortoolkit.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a user has told a {@link Scenario} about each of its runs. */
final class Script {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final Scenario.Action NOTHING = namespace -> {};

  record Step(String name, Scenario.Action action, Scenario.Action expected, boolean isBarrier) {}

  /** With no field, the whole object. */
  record Ignored(Pattern object, @Nullable Pattern field) {}

  final ControlPlane plane;
  final Scenario.Starter starter;
  final ResourceTypes types;
  final SecretValues secrets = new SecretValues();
  final List<Scenario.Action> givens = new ArrayList<>();
  final List<Scenario.Action> invariants = new ArrayList<>();
  final List<Ignored> ignored = new ArrayList<>();
  final Map<String, Function<TestNamespace, Map<String, ?>>> externals = new LinkedHashMap<>();

  /** The first is the operator's start. */
  final List<Step> steps = new ArrayList<>(List.of(new Step("start", NOTHING, NOTHING, false)));

  Scenario.@Nullable Action nudge;
  Duration calm = Duration.ofMillis(500);
  Duration patience = PATIENCE;

  Script(ControlPlane plane, Scenario.Starter starter) {
    this.plane = plane;
    this.starter = starter;
    this.types = new ResourceTypes(plane.client());
  }

  /**
   * A short patience is for failing sooner, and must not fail a run in which all is well so far.
   */
  Duration undisturbedPatience() {
    return patience.compareTo(PATIENCE) > 0 ? patience : PATIENCE;
  }

  boolean canMoveOnFrom(int step) {
    return step + 1 < steps.size() && !steps.get(step).isBarrier();
  }

  boolean ignores(String object) {
    return ignored.stream()
        .anyMatch(it -> it.field() == null && it.object().matcher(object).matches());
  }

  boolean ignores(String object, String field) {
    return ignored.stream()
        .filter(it -> it.object().matcher(object).matches())
        .anyMatch(it -> it.field() != null && it.field().matcher(field).matches());
  }

  /** A regular expression for a text in which {@code *} stands for anything. */
  static String glob(String text) {
    return Stream.of(text.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
  }
}
