package io.operatortoolkit.webhook;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Ready-made defaulting functions, for any kind. None replaces a value that the object has. */
public final class Defaulters {
  private Defaulters() {}

  /** Adds those of the labels that the object lacks. */
  public static Consumer<HasMetadata> addLabels(Map<String, String> labels) {
    Map<String, String> copy = Map.copyOf(labels);
    return object -> metadata(object).setLabels(filled(metadata(object).getLabels(), copy));
  }

  /** Adds those of the annotations that the object lacks. */
  public static Consumer<HasMetadata> addAnnotations(Map<String, String> annotations) {
    Map<String, String> copy = Map.copyOf(annotations);
    return object ->
        metadata(object).setAnnotations(filled(metadata(object).getAnnotations(), copy));
  }

  /**
   * Records the cluster's version, such as {@code v1.34.3}, in an annotation that the object lacks.
   * So it tells what the cluster ran when the object was first admitted. Only such an object costs
   * a request.
   */
  public static Consumer<HasMetadata> annotateWithClusterVersion(
      KubernetesClient client, String annotation) {
    return object -> {
      Map<String, String> present = metadata(object).getAnnotations();
      if (present == null || !present.containsKey(annotation)) {
        String version = client.getKubernetesVersion().getGitVersion();
        addAnnotations(Map.of(annotation, version)).accept(object);
      }
    };
  }

  private static ObjectMeta metadata(HasMetadata object) {
    if (object.getMetadata() == null) {
      object.setMetadata(new ObjectMeta());
    }
    return object.getMetadata();
  }

  private static Map<String, String> filled(
      @Nullable Map<String, String> present, Map<String, String> defaults) {
    Map<String, String> all =
        present == null ? new LinkedHashMap<>() : new LinkedHashMap<>(present);
    defaults.forEach(all::putIfAbsent);
    return all;
  }
}
