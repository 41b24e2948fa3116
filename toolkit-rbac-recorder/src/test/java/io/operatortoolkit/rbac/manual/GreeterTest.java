package io.operatortoolkit.rbac.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.rbac.RbacRecorder;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({ControlPlaneExtension.class, GreeterRbac.class})
class GreeterTest {
  @Test
  void greetsANamespace(RbacRecorder recorder, KubernetesClient admin) {
    Config config =
        new ConfigBuilder(admin.getConfiguration()).withNamespace("greeter-system").build();
    try (KubernetesClient client = recorder.client(config, admin)) {
      new Greeter(client).greet(admin.getNamespace(), "hi");
    }
    assertThat(admin.configMaps().withName("greeting").get().getData()).containsValue("hi");
  }
}
