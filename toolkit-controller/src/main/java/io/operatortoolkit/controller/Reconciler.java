package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * Brings the world in line with one object. It never runs twice at once for the same name, and may
 * run again at any time, so it must be safe to repeat.
 *
 * @param <T> the class of the reconciled objects
 */
@FunctionalInterface
public interface Reconciler<T extends HasMetadata> {

  /**
   * Does the work for one object.
   *
   * @param object a private copy: changing it writes nothing
   * @throws io.operatortoolkit.core.TerminalException for a user's mistake, which is not retried
   * @throws Exception for anything else, which is retried with backoff until it works
   */
  Result reconcile(T object, ReconcileContext<T> context) throws Exception;
}
