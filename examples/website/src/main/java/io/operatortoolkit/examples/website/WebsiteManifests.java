package io.operatortoolkit.examples.website;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.declarative.Kustomize;
import io.operatortoolkit.declarative.Manifests;
import io.operatortoolkit.declarative.Transform;
import java.util.Map;

/** Turns a defaulted Website into its objects, from the kustomize tree in the jar. */
final class WebsiteManifests {
  static final String HTML_HASH = "examples.operatortoolkit.io/html-hash";

  private static final Kustomize TREE = Kustomize.fromClasspath(Website.class, "website");

  static Manifests render(Website site) {
    String name = site.getMetadata().getName();
    String html = requireNonNullElse(site.getSpec().html(), "");
    // Pods are replaced when their template changes, so it carries a hash of the page.
    String hash = Hashing.sha256().hashString(html, UTF_8).toString();
    return TREE.withSelectorLabels(Map.of("app.kubernetes.io/instance", name))
        .render(
            Transform.name(name),
            Transform.replicas(requireNonNull(site.getSpec().replicas())),
            Transform.image("nginx", requireNonNull(site.getSpec().image())),
            Transform.podAnnotations(Map.of(HTML_HASH, hash)),
            Transform.edit(ConfigMap.class, files -> files.setData(Map.of("index.html", html))));
  }

  private WebsiteManifests() {}
}
