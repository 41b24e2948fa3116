package io.operatortoolkit.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.core.ObjectKey;
import java.util.Map;

/** The entries of an {@link ExternalSync}, whichever way it knows that they are its own. */
interface Inventory<T extends HasMetadata> {
  Result ensure(Reconciliation<T> run) throws Exception;

  Result delete(Reconciliation<T> run) throws Exception;

  /** The object of each of our entries, by the entry's id. */
  Map<String, ObjectKey> list(Reconciliation<T> run) throws Exception;

  /** Whether an object that {@link #list} does not name has lost its entry. */
  boolean isOneForEachObject();

  /**
   * Deletes an entry of the run's key, if it still is that: since it was listed, it may have been
   * deleted and made anew for another object.
   *
   * @return whether it was
   */
  boolean collect(String id, Reconciliation<T> run) throws Exception;
}
