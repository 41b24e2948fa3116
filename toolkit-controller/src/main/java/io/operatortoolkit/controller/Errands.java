package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.core.ObjectKey;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The errands that wait for each key, in order. Equal ones count once. They outlast a lapse of the
 * lease, such as in an outage, but a replica that follows another leader keeps none.
 */
final class Errands<T extends HasMetadata> {
  private final Map<ObjectKey, Set<Errand<T>>> byKey = new HashMap<>();
  private boolean accepting;

  synchronized void accept() {
    accepting = true;
  }

  synchronized void refuse() {
    accepting = false;
    byKey.clear();
  }

  /** False on a standby. */
  synchronized boolean add(ObjectKey key, Errand<T> errand) {
    if (accepting) {
      byKey.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(errand);
    }
    return accepting;
  }

  /** Includes the one that is running. */
  synchronized int count(ObjectKey key) {
    return byKey.getOrDefault(key, Set.of()).size();
  }

  synchronized @Nullable Errand<T> peek(ObjectKey key) {
    Set<Errand<T>> errands = byKey.get(key);
    return errands == null ? null : errands.iterator().next();
  }

  synchronized void remove(ObjectKey key, Errand<T> errand) {
    byKey.computeIfPresent(key, (unused, set) -> set.remove(errand) && set.isEmpty() ? null : set);
  }

  synchronized List<ObjectKey> keys() {
    return List.copyOf(byKey.keySet());
  }
}
