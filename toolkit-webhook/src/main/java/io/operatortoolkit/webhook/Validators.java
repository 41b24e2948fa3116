package io.operatortoolkit.webhook;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.operatortoolkit.core.FieldError;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Ready-made validating functions, for any kind. */
public final class Validators {
  private Validators() {}

  /** Reports each of the labels that the object lacks. An empty value counts as present. */
  public static Function<HasMetadata, List<FieldError>> requireLabels(String... keys) {
    List<String> required = List.of(keys);
    return object -> {
      ObjectMeta metadata = object.getMetadata();
      Map<String, String> labels = metadata == null ? null : metadata.getLabels();
      return required.stream()
          .filter(key -> labels == null || !labels.containsKey(key))
          .map(key -> FieldError.required("metadata.labels[" + key + "]"))
          .toList();
    };
  }

  /**
   * Allows only one object of the kind in the cluster, and needs {@code list} on it there. The
   * oldest is that one, so it can still be updated.
   *
   * <p>Admission cannot see a create that is still on its way, so two at the same moment may both
   * pass. Give the function to the controller too, and the younger is reported as invalid.
   */
  public static Function<HasMetadata, List<FieldError>> onlyOne(
      KubernetesClient client, Class<? extends HasMetadata> type) {
    // Untyped, so that an object that does not fit the class still counts.
    var kind = ResourceDefinitionContext.fromResourceType(type);
    return object ->
        client.genericKubernetesResources(kind).inAnyNamespace().list().getItems().stream()
            .min(
                Comparator.comparing((HasMetadata o) -> o.getMetadata().getCreationTimestamp())
                    .thenComparing(Cache::metaNamespaceKeyFunc))
            .map(Cache::metaNamespaceKeyFunc)
            .filter(oldest -> !oldest.equals(Cache.metaNamespaceKeyFunc(object)))
            .map(
                oldest ->
                    FieldError.forbidden(
                        "metadata.name",
                        "only one %s is allowed, and %s exists".formatted(kind.getKind(), oldest)))
            .stream()
            .toList();
  }
}
