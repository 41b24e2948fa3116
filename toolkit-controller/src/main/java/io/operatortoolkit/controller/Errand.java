package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * Work on a key whose object may not be in the cache. It takes its turn in the key's queue, ahead
 * of any reconcile of that key, and is retried like one.
 */
@FunctionalInterface
interface Errand<T extends HasMetadata> {
  /** The context has a key, and no object. */
  void run(Reconciliation<T> context) throws Exception;

  /** Has the errand tried again after a backoff, with no failure reported. */
  final class Unfinished extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unfinished(String waitingFor) {
      super(waitingFor);
    }
  }
}
