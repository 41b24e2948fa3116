package io.operatortoolkit.rbac;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** The roles for a recording. Immutable, and the same in whatever order the requests came. */
public final class RbacManifest {
  private final RoleLayout layout;
  private final SortedMap<Grant, Set<Reason>> grants;
  private final Map<Grant, Set<String>> causes;
  private final Set<String> warnings;

  private RbacManifest(
      RoleLayout layout,
      Map<Grant, Set<Reason>> wanted,
      Map<Grant, Set<String>> causes,
      Set<String> warnings) {
    this.layout = layout;
    this.causes = causes;
    this.warnings = warnings;
    this.grants = new TreeMap<>(wanted);
    grants
        .keySet()
        .removeIf(
            grant ->
                wanted.keySet().stream()
                    .anyMatch(other -> !other.equals(grant) && other.covers(grant)));
  }

  static RbacManifest of(RoleLayout layout, Collection<Sighting> sightings) {
    List<Sighting> all = new ArrayList<>(sightings);
    layout.byHand().forEach(need -> all.add(new Sighting(need, "")));
    Map<Grant, Set<Reason>> wanted = new TreeMap<>();
    Map<Grant, Set<String>> causes = new TreeMap<>();
    for (Sighting sighting : all) {
      Need need = sighting.need();
      if (need.waiver() != null || need.permission().hasWildcard()) {
        continue;
      }
      String cause =
          need.reason().words() + (sighting.test().isEmpty() ? "" : ", in " + sighting.test());
      for (Grant grant : layout.grantsFor(need)) {
        wanted.computeIfAbsent(grant, absent -> EnumSet.noneOf(Reason.class)).add(need.reason());
        causes.computeIfAbsent(grant, absent -> new HashSet<>()).add(cause);
      }
    }
    List<Need> needs = sightings.stream().map(Sighting::need).distinct().toList();
    return new RbacManifest(layout, wanted, causes, Warnings.about(layout, needs, wanted.keySet()));
  }

  /** The roles, and their bindings if the layout asks for them, with comments and warnings. */
  public String toYaml() {
    return RoleYaml.write(layout, grants, warnings);
  }

  /**
   * Sentences on what deserves a look: cluster-wide reads of Secrets, and permissions that the
   * operator hands out in roles but does not hold.
   */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Each permission, with why it is needed and in which tests. */
  public String explain() {
    return grants.keySet().stream()
        .map(
            grant ->
                grant
                    + causesOf(grant).stream().map(cause -> "\n    " + cause).collect(joining())
                    + "\n")
        .collect(joining());
  }

  /**
   * Checks that a file grants exactly this. Comments, order and grouping do not count.
   *
   * @throws AssertionError with the difference
   * @throws IllegalArgumentException if the file is malformed, or holds other objects
   */
  public void check(Path file) {
    RoleFile.read(file, layout).check(this, true, "");
  }

  /** This, and all that a file has already: for a run that did not reach everything. */
  RbacManifest keeping(RoleFile file) {
    Map<Grant, Set<Reason>> both = new TreeMap<>(grants);
    file.grants().forEach(grant -> both.putIfAbsent(grant, file.notesOn(grant)));
    Set<String> allWarnings = new TreeSet<>(warnings);
    allWarnings.addAll(file.warnings());
    return new RbacManifest(layout, both, causes, allWarnings);
  }

  Set<Grant> grants() {
    return grants.keySet();
  }

  List<String> causesOf(Grant grant) {
    return causes.entrySet().stream()
        .filter(entry -> grant.covers(entry.getKey()))
        .flatMap(entry -> entry.getValue().stream())
        .distinct()
        .sorted()
        .toList();
  }
}
