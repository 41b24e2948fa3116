package io.operatortoolkit.examples.moat;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
@Tag("slow")
class CrashIT {
  @Test
  void theHashFollowsTheConfiguration(ControlPlane plane) {
    Scenario scenario =
        CrashChecks.scenario(plane, CrashIT::start)
            .step("create", CrashIT::create, in -> assertBlocks(in, true))
            .step("edit", in -> configure(in, "mode: log\n"), in -> assertBlocks(in, false))
            .step(
                "delete",
                in -> {
                  in.client().apps().deployments().withName("web").delete();
                  in.client().configMaps().withName("moat").delete();
                },
                in -> assertThat(in.client().apps().deployments().list().getItems()).isEmpty())
            .step("recreate", CrashIT::create, in -> assertBlocks(in, true));

    CrashChecks.checkAll(scenario);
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
    assertThat(hash.equals(Site.BLOCK_HASH))
        .as("%s is the hash of block mode", hash)
        .isEqualTo(blocks);
  }
}
