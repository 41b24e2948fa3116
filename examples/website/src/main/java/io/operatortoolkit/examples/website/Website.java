package io.operatortoolkit.examples.website;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Min;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.operatortoolkit.declarative.Manifests;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page, and the servers for it. The CRD in {@code config/} is generated from this class. */
@Group("examples.operatortoolkit.io")
@Version("v1")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type=='Ready')].status")
@AdditionalPrinterColumn(name = "Image", jsonPath = ".spec.image")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@SuppressWarnings("serial") // It is only ever serialized as JSON.
public final class Website extends CustomResource<Website.Spec, Website.State>
    implements Namespaced {
  public record Spec(
      @Nullable String html, @Min(0) @Nullable Integer replicas, @Nullable String image) {}

  public record State(@Nullable Long observedGeneration, @Nullable List<Condition> conditions) {}

  private transient @Nullable Manifests manifests;

  /** Each reconcile has its own copy of the Website, so its operands share one render. */
  synchronized Manifests manifests() {
    if (manifests == null) {
      manifests = WebsiteManifests.render(this);
    }
    return manifests;
  }
}
