package io.operatortoolkit.core;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * The outcome of an apply or an edit, whether or not a request was needed. Only the toolkit
 * implements it, and may add methods.
 *
 * @param <T> the object's class
 */
public interface Written<T extends HasMetadata> {

  /** A private copy of the object as it now stands, with its status and the server's defaults. */
  T object();

  /** Whether this call created or changed the object. */
  boolean changed();

  /** Whether this call created the object. */
  boolean created();
}
