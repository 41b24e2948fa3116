package io.operatortoolkit.examples.moat;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.harness.ExternalEtcd;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tries a sample of the points. {@code -Dscenario.sample=all} tries them all. */
@ExtendWith(ControlPlaneExtension.class)
class CrashIT {
  @Test
  void theHashFollowsTheConfiguration(ControlPlane plane) {
    Scenario scenario =
        Scenario.of(plane, CrashIT::start)
            .step("create", CrashIT::create, in -> assertBlocks(in, true))
            .step("edit", in -> configure(in, "mode: log\n"), in -> assertBlocks(in, false))
            .step(
                "delete",
                in -> {
                  in.client().apps().deployments().withName("web").delete();
                  in.client().configMaps().withName("moat").delete();
                },
                in -> assertThat(in.client().apps().deployments().list().getItems()).isEmpty())
            .step("recreate", CrashIT::create, in -> assertBlocks(in, true))
            .calm(Duration.ofMillis(250))
            .parallel(4)
            .sample(2);

    scenario.checkCrashAnywhere();
    scenario.checkStaleAnywhere();
    scenario.checkQuiet();
  }

  private static Operator start(OperatorLife life) {
    return Operator.named("moat-operator")
        .watching(List.of(life.namespace()))
        .build(life.client())
        .add(MoatOperator.controller())
        .start();
  }

  private static void create(TestNamespace in) {
    configure(in, "mode: block\n");
    new Site(in.client()).deploy("web");
  }

  private static void configure(TestNamespace in, String text) {
    new Site(in.client()).configure("moat", Map.of("config.yaml", text));
  }

  private static void assertBlocks(TestNamespace in, boolean blocks) {
    String hash = new Site(in.client()).hash("web");
    assertThat(hash).isNotEmpty();
    assertThat(hash.equals(Site.BLOCK_HASH)).as("%s is the hash of block mode", hash).isEqualTo(blocks);
  }
}
