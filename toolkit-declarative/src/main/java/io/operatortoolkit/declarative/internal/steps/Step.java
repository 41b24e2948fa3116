package io.operatortoolkit.declarative.internal.steps;

import io.operatortoolkit.declarative.internal.model.FieldConfig;
import io.operatortoolkit.declarative.internal.model.ResourceSet;

/** A generator or transformer, with all its files read. Immutable, so renders share it. */
public interface Step {
  void apply(ResourceSet resources, FieldConfig config);
}
