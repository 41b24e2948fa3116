package io.operatortoolkit.testkit;

import static io.operatortoolkit.testkit.Fixtures.configMap;
import static io.operatortoolkit.testkit.Fixtures.crd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(ControlPlaneExtension.class)
class CrdsTest {
  @Test
  void filesAsPeopleSaveThemAreServedAtOnce(
      ControlPlane plane, KubernetesClient admin, @TempDir Path directory) throws IOException {
    String text = "\uFEFF# two kinds\n---\n" + crd("Gear") + "---\n# none\n---\n" + crd("Cog");
    Files.writeString(directory.resolve("crds.yaml"), text.replace("\n", "\r\n"));
    Files.writeString(directory.resolve("kustomization.yaml"), "resources: [crds.yaml]");

    plane.installCrds(directory);

    for (String kind : List.of("Gear", "Cog")) {
      assertThat(admin.genericKubernetesResources("example.com/v1", kind).list().getItems())
          .isEmpty();
    }
  }

  @Test
  void childrenOfANewKindAreCollected(ControlPlane plane, KubernetesClient admin) {
    plane.installCrds(crd("Widget"));
    HasMetadata owner =
        admin.resource("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}").create();
    ConfigMap child = configMap("child");
    child.addOwnerReference(owner);
    admin.resource(child).create();

    admin.resource(owner).delete();

    Fixtures.eventually().until(() -> admin.resource(child).get() == null);
  }

  @Test
  void badFilesAreNamed(ControlPlane plane, @TempDir Path directory) throws IOException {
    Path broken = Files.writeString(directory.resolve("broken.yaml"), "kind: [");
    Path other = Files.writeString(directory.resolve("other.yaml"), "apiVersion: v1\nkind: Pod");
    for (Path path : List.of(broken, other, directory.resolve("missing.yaml"))) {
      assertThatThrownBy(() -> plane.installCrds(path)).hasMessageContaining(path.toString());
    }
  }
}
