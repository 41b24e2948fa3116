package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.core.internal.Codec;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.Text;
import io.operatortoolkit.core.internal.Trees;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The status changes that a reconcile has asked for. They are kept as changes, not as a result, so
 * that they can be made again on top of what another writer did. Not thread-safe.
 */
final class StatusDraft<T extends HasMetadata> {
  static final String READY = "Ready";
  static final String STALLED = "Stalled";

  /** The limit in the standard schema of a condition. */
  private static final int MAX_MESSAGE_BYTES = 32_768;

  private static final String OBSERVED = "observedGeneration";
  private static final String SINCE = "lastTransitionTime";

  private final Codec codec;
  private final Class<T> type;
  private final Clock clock;
  private final List<Consumer<? super T>> edits = new ArrayList<>();

  /** An empty map removes the condition. */
  private final Map<String, Map<String, Object>> conditions = new LinkedHashMap<>();

  StatusDraft(Codec codec, Class<T> type, Clock clock) {
    this.codec = codec;
    this.type = type;
    this.clock = clock;
  }

  void edit(Consumer<? super T> change) {
    edits.add(change);
  }

  void setCondition(String conditionType, boolean status, String reason, String message) {
    conditions.put(
        conditionType,
        Map.of(
            "type",
            conditionType,
            "status",
            status ? "True" : "False",
            "reason",
            reason,
            "message",
            Text.cut(message, MAX_MESSAGE_BYTES)));
  }

  void removeCondition(String conditionType) {
    conditions.put(conditionType, Map.of());
  }

  boolean isEmpty() {
    return edits.isEmpty() && conditions.isEmpty();
  }

  /** The object with these changes, for a reconcile of that generation. */
  Map<String, Object> applyTo(RawObject current, long generation) {
    Map<String, Object> object =
        new LinkedHashMap<>(
            edits.isEmpty()
                ? current.tree()
                : codec.change(current, type, typed -> edits.forEach(edit -> edit.accept(typed))));
    Map<String, Object> status = Trees.copy(Trees.map(object, "status"));
    object.put("status", status);

    List<Object> list = new ArrayList<>(Trees.list(status, "conditions"));
    conditions.forEach((conditionType, wanted) -> put(list, conditionType, wanted, generation));
    list.forEach(condition -> stamp(Trees.map(condition), current));
    if (!list.isEmpty() || status.containsKey("conditions")) {
      status.put("conditions", list);
    }
    // A controller that only adds a condition of its own does not speak for the whole status.
    if (generation > 0 && (!edits.isEmpty() || conditions.containsKey(READY))) {
      if (status.put(OBSERVED, generation) == null && !classHasObservedGeneration(object)) {
        status.remove(OBSERVED);
      }
    }
    return status.isEmpty() && !current.tree().containsKey("status") ? current.tree() : object;
  }

  private static void put(
      List<Object> list, String conditionType, Map<String, Object> wanted, long generation) {
    Object old = find(list, conditionType);
    if (wanted.isEmpty()) {
      list.remove(old);
      return;
    }
    Map<String, Object> condition = new LinkedHashMap<>(Trees.map(old));
    condition.putAll(wanted);
    if (old != null && Trees.at(old, "message") == null && wanted.containsValue("")) {
      // Built-in kinds leave an empty message out.
      condition.remove("message", "");
    }
    // A stored condition without the field shows that the schema has none.
    if (generation > 0
        && (old == null || condition.containsKey(OBSERVED) || !condition.equals(old))) {
      condition.put(OBSERVED, generation);
    }
    if (old == null) {
      list.add(condition);
    } else {
      list.set(list.indexOf(old), condition);
    }
  }

  /** Also for conditions that an edit wrote, whose time would otherwise differ on every run. */
  private void stamp(Map<String, Object> condition, RawObject current) {
    Object old =
        find(Trees.list(current.tree(), "status", "conditions"), Trees.text(condition, "type"));
    if (condition.isEmpty() || condition.equals(old)) {
      return;
    }
    boolean sameStatus = Trees.text(old, "status").equals(condition.get("status"));
    String since = Trees.text(old, SINCE);
    condition.put(
        SINCE,
        sameStatus && !since.isEmpty()
            ? since
            : clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
  }

  private static @Nullable Object find(List<Object> list, String conditionType) {
    return list.stream()
        .filter(condition -> Trees.text(condition, "type").equals(conditionType))
        .findFirst()
        .orElse(null);
  }

  /** The server would drop a field that the schema lacks, and we would send it again each time. */
  private boolean classHasObservedGeneration(Map<String, Object> object) {
    try {
      Map<String, Object> probe = new LinkedHashMap<>(object);
      probe.remove("spec");
      T typed = codec.decode(new RawObject(probe), type);
      return Trees.at(codec.encode(typed), "status", OBSERVED) != null;
    } catch (TerminalException unknownField) {
      return false;
    }
  }
}
