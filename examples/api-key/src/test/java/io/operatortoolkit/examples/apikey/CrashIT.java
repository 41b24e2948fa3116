package io.operatortoolkit.examples.apikey;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
@Tag("slow")
class CrashIT {
  private final Map<String, Map<String, String>> issued = new ConcurrentHashMap<>();

  @Test
  void aKeyIsIssuedOnceAndNeverChanges(ControlPlane plane) {
    plane.installCrds(Path.of("config/crd.yaml"));
    Scenario scenario =
        CrashChecks.scenario(plane, CrashIT::start)
            .step("create", in -> ask(in, "first"), in -> assertReady(in, "first"))
            .step("lose", in -> secret(in, "first").delete(), in -> assertReady(in, "first"))
            .barrier() // A key that is deleted before it was served gets no Secret.
            .step("delete", in -> key(in).delete(), in -> assertThat(key(in).get()).isNull())
            .step("recreate", in -> ask(in, "first"), in -> assertReady(in, "first"))
            .step("edit", in -> ask(in, "second"), in -> assertReady(in, "first", "second"))
            .always(this::assertNoKeyChanged);

    CrashChecks.checkAll(scenario);
  }

  private static Operator start(OperatorLife life) {
    Operator operator =
        Operator.named("api-key-operator").watching(List.of(life.namespace())).build(life.client());
    ApiKeyOperator.setUp(operator);
    return operator.start();
  }

  private static void ask(TestNamespace in, String secretName) {
    var key = new DemoApiKey();
    key.getMetadata().setName("key");
    key.setSpec(new DemoApiKey.Spec(secretName));
    in.client().resource(key).serverSideApply();
  }

  private static Resource<DemoApiKey> key(TestNamespace in) {
    return in.client().resources(DemoApiKey.class).withName("key");
  }

  private static Resource<Secret> secret(TestNamespace in, String name) {
    return in.client().secrets().withName(name);
  }

  private static void assertReady(TestNamespace in, String... secrets) {
    assertThat(key(in).require().getStatus()).isEqualTo(new DemoApiKey.State("Ready"));
    for (String name : secrets) {
      assertThat(secret(in, name).require().getData()).containsOnlyKeys("seqApiKey");
    }
  }

  private void assertNoKeyChanged(TestNamespace in) {
    for (Secret secret : in.client().secrets().list().getItems()) {
      assertThat(issued.computeIfAbsent(secret.getMetadata().getUid(), uid -> secret.getData()))
          .isEqualTo(secret.getData());
    }
  }
}
