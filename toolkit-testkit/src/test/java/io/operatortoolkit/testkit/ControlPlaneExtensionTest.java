package io.operatortoolkit.testkit;

import static io.operatortoolkit.testkit.Fixtures.configMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class ControlPlaneExtensionTest {
  private static final List<String> NAMES = new ArrayList<>();

  private final TestNamespace fromConstructor;

  ControlPlaneExtensionTest(TestNamespace namespace) {
    fromConstructor = namespace;
  }

  @BeforeAll
  static void noteTheNamespaceOfTheClass(TestNamespace namespace) {
    NAMES.add(namespace.name());
  }

  @RepeatedTest(2)
  void eachTestHasANamespaceOfItsOwn(TestNamespace namespace, KubernetesClient admin) {
    assertThat(namespace).isSameAs(fromConstructor);
    assertThat(admin.getNamespace()).isEqualTo(namespace.name()).isNotIn(NAMES);
    namespace.account("operator").grantClusterWide("get", "nodes");
    NAMES.add(namespace.name());
  }

  @Test
  void blockingAnOwnersDeletionNeedsItsFinalizers(TestNamespace namespace, KubernetesClient admin) {
    Account account = namespace.account("operator").grant("create", "configmaps");
    ConfigMap child = configMap("child");
    child.getMetadata().setNamespace(namespace.name());
    child
        .addOwnerReference(admin.resource(configMap("owner")).create())
        .setBlockOwnerDeletion(true);
    assertThatThrownBy(account.client().resource(child)::create)
        .hasMessageContaining("cannot set blockOwnerDeletion");

    account.grant("update", "configmaps/finalizers");

    assertThat(account.client().resource(child).create()).isNotNull();
  }

  @Test
  void aFailingKubectlShowsItsError(ControlPlane plane) {
    assertThatThrownBy(() -> plane.kubectl("get", "namespace", "no such; name"))
        .hasMessageContaining("\"no such; name\" not found");
  }

  @AfterAll
  static void namespacesAndClusterRolesOfFinishedTestsAreDeleted(ControlPlane plane) {
    for (String name : NAMES.subList(1, NAMES.size())) {
      var namespace = plane.client().namespaces().withName(name).get();
      assertThat(namespace == null || namespace.isMarkedForDeletion()).isTrue();
      assertThat(plane.client().rbac().clusterRoles().list().getItems())
          .noneMatch(role -> role.getMetadata().getName().contains(name));
    }
  }
}
