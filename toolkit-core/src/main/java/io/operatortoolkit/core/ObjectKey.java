package io.operatortoolkit.core;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Objects;

/**
 * Names one object of a known kind. It prints as {@code namespace/name}.
 *
 * @param namespace empty for a cluster-scoped object
 * @param name the object's name
 */
public record ObjectKey(String namespace, String name) {

  /** Refuses nulls. */
  public ObjectKey {
    Objects.requireNonNull(namespace, "namespace is null; it is empty for cluster-scoped objects");
    Objects.requireNonNull(name, "name is null");
  }

  /** The key of that object. */
  public static ObjectKey of(HasMetadata object) {
    return new ObjectKey(
        Objects.requireNonNullElse(object.getMetadata().getNamespace(), ""),
        object.getMetadata().getName());
  }

  @Override
  public String toString() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }
}
