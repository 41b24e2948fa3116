package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.internal.Term;

/**
 * Background work of a controller. It gets a thread once this replica leads and all the
 * controller's caches have synced, and is interrupted when the term ends. If it throws, it is
 * started again after a backoff. Work on a key goes through {@link ControllerRunner#submit}.
 */
interface Duty<T extends HasMetadata> {
  /** For the thread and for logs. */
  String name();

  void run(ControllerRunner<T> runner, Term term) throws Exception;
}
