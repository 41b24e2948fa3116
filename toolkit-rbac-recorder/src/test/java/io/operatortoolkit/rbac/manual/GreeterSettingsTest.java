package io.operatortoolkit.rbac.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.operatortoolkit.rbac.RbacRecorder;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({ControlPlaneExtension.class, GreeterRbac.class})
class GreeterSettingsTest {
  @Test
  void saysHelloWithoutSettings(RbacRecorder recorder, TestNamespace home, KubernetesClient admin) {
    Config config = home.account("greeter").grant("get", "configmaps").config();
    KubernetesClientBuilder builder =
        new KubernetesClientBuilder()
            .withConfig(config)
            .withHttpClientBuilderConsumer(
                http -> http.addOrReplaceInterceptor("rbac", recorder.interceptor(config, admin)));
    try (KubernetesClient client = builder.build()) {
      assertThat(new Greeter(client).words()).isEqualTo("hello");
    }
  }
}
