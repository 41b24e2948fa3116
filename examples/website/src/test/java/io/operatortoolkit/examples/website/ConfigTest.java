package io.operatortoolkit.examples.website;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.operatortoolkit.declarative.Kustomize;
import io.operatortoolkit.declarative.Manifests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code config/} repeats of the code is what the code says. */
class ConfigTest {
  @Test
  void theCrdIsTheOneGeneratedFromTheClass() throws IOException {
    Path generated = Path.of("target/crd/websites.examples.operatortoolkit.io-v1.yml");
    assertThat(Files.readAllLines(Path.of("config/crd.yaml")))
        .as("config/crd.yaml is stale: copy %s over it", generated)
        .isEqualTo(Files.readAllLines(generated));
  }

  @Test
  void theWebhookConfigurationsAreThoseOfTheWebhooks() {
    Manifests config = Kustomize.build(Path.of("config"));
    List<HasMetadata> shipped = new ArrayList<>();
    shipped.addAll(config.objects(MutatingWebhookConfiguration.class));
    shipped.addAll(config.objects(ValidatingWebhookConfiguration.class));

    assertThat(shipped)
        .isEqualTo(WebsiteOperator.webhooks().configurations("website-operator-system"));
  }
}
