package io.operatortoolkit.rbac;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a create, update or patch, and what it would make of an object. That is worked out
 * before the request is sent, so a write that the server refuses still shows all that it needs.
 */
record Write(Style style, @Nullable Object body, String fieldManager) {
  static final String OWNERS = "ownerReferences";

  enum Style {
    CREATE,
    UPDATE,
    APPLY,
    MERGE,
    STRATEGIC,
    JSON_PATCH;

    static Style of(String verb, String contentType) {
      if (!verb.equals("patch")) {
        return verb.equals("create") ? CREATE : UPDATE;
      } else if (contentType.startsWith("application/apply-patch")) {
        return APPLY;
      } else if (contentType.startsWith("application/json-patch")) {
        return JSON_PATCH;
      }
      return contentType.startsWith("application/strategic-merge-patch") ? STRATEGIC : MERGE;
    }
  }

  /** A resource version does not stop an apply from creating. A UID does. */
  boolean mayCreateByApply() {
    return style == Style.APPLY && Trees.text(body, "metadata", "uid").isEmpty();
  }

  boolean mayChangeOwners() {
    return switch (style) {
      case CREATE, UPDATE, APPLY -> true;
      case MERGE, STRATEGIC -> Trees.map(body, "metadata").containsKey(OWNERS);
      case JSON_PATCH ->
          Trees.list(body).stream()
              .map(operation -> Trees.text(operation, "path"))
              .anyMatch(path -> path.matches("|/metadata(/" + OWNERS + ".*)?"));
    };
  }

  /** Whether the server will answer with a conflict before it looks at owners or rules. */
  boolean conflictsWith(Object live) {
    return Stream.of("uid", "resourceVersion")
        .anyMatch(
            field -> {
              String wanted = Trees.text(body, "metadata", field);
              // To the server, version 0 is no version.
              return !wanted.matches("0?") && !wanted.equals(Trees.text(live, "metadata", field));
            });
  }

  /** The object after the write: exact in its owners, a role's rules and a binding's role. */
  @Nullable Object result(Object live) {
    return switch (style) {
      case CREATE, UPDATE -> body;
      case MERGE -> Patches.merge(live, body);
      case JSON_PATCH -> Patches.json(live, Trees.list(body));
      case APPLY, STRATEGIC ->
          Patches.merge(
              Patches.merge(live, body), Map.of("metadata", Map.of(OWNERS, mergedOwners(live))));
    };
  }

  /** Owners are a list that both kinds of patch merge by UID. */
  private List<Object> mergedOwners(Object live) {
    List<?> wanted = Trees.list(body, "metadata", OWNERS);
    boolean replacesAll =
        style == Style.STRATEGIC
            && ((mayChangeOwners() && Trees.at(body, "metadata", OWNERS) == null)
                || wanted.contains(Map.of("$patch", "replace")));
    Map<String, Object> owners = new LinkedHashMap<>();
    for (Object owner : replacesAll ? List.of() : Trees.list(live, "metadata", OWNERS)) {
      owners.put(Trees.text(owner, "uid"), owner);
    }
    if (style == Style.APPLY) {
      List<String> kept = wanted.stream().map(owner -> Trees.text(owner, "uid")).toList();
      owners.keySet().removeIf(uid -> !kept.contains(uid) && isAppliedByUsAlone(live, uid));
    }
    for (Object owner : wanted) {
      String uid = Trees.text(owner, "uid");
      if (Trees.at(owner, "$patch") != null) {
        owners.remove(uid);
      } else {
        // To an apply, an owner is one value.
        owners.compute(
            uid, (same, old) -> style == Style.APPLY ? owner : Patches.merge(old, owner));
      }
    }
    return new ArrayList<>(owners.values());
  }

  private boolean isAppliedByUsAlone(Object live, String uid) {
    String key = "k:{\"uid\":\"" + uid + "\"}";
    List<String> managers =
        Trees.list(live, "metadata", "managedFields").stream()
            .filter(entry -> Trees.at(entry, "fieldsV1", "f:metadata", "f:" + OWNERS, key) != null)
            .map(entry -> Trees.text(entry, "operation") + " " + Trees.text(entry, "manager"))
            .toList();
    return Set.copyOf(managers).equals(Set.of("Apply " + fieldManager));
  }
}
