package io.operatortoolkit.controller;

import io.operatortoolkit.core.internal.Json;
import io.operatortoolkit.core.internal.ObjectRef;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one reconcile has applied, as a hash for each object. If the reconcile before wished for the
 * same and a write is needed all the same, someone else has changed the object: that is drift.
 */
final class Wishes {
  private final KeyMemory memory;
  private final Map<ObjectRef, Long> made = new ConcurrentHashMap<>(4);

  Wishes(KeyMemory memory) {
    this.memory = memory;
  }

  /** Notes an apply, and says whether the reconcile before made the same. */
  boolean repeats(ObjectRef ref, Map<String, Object> wanted) {
    long wish = Json.fingerprint(wanted);
    return made.put(ref, wish) == null && Arrays.binarySearch(memory.wishes, wish) >= 0;
  }

  /** Creating again what we deleted ourselves repairs nothing. */
  void withdraw(ObjectRef ref) {
    made.remove(ref);
  }

  void remember() {
    memory.wishes =
        made.isEmpty()
            ? KeyMemory.NO_WISHES
            : made.values().stream().mapToLong(Long::longValue).sorted().toArray();
  }
}
