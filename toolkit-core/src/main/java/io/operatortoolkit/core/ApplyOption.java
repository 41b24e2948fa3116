package io.operatortoolkit.core;

/** Departures from what {@link CarefulClient#apply} does by default. */
public enum ApplyOption {
  /**
   * Adds no owner reference, so the object outlives its owner and may be in any namespace or none.
   * It then counts as ours when this field manager has applied it and nothing else controls it.
   */
  NO_OWNER,

  /** Writes an existing object of that name even though it is not ours, and makes it ours. */
  TAKE_OVER,

  /** Creates the object if it is missing. An existing one, ours or not, is returned as it is. */
  CREATE_ONLY
}
