package io.operatortoolkit.examples.volume;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class CrashIT {
  private final Scenario scenario;

  CrashIT(ControlPlane plane) {
    plane.installCrds(Rig.CRD);
    scenario =
        CrashChecks.scenario(plane, CrashIT::start)
            .step("create", in -> deploy(in, "web", "a"), in -> assertVolumes(in, "a"));
  }

  @Test
  @Tag("slow")
  void volumesComeAndGoWithTheirRevisions() {
    scenario
        .step("edit", in -> deploy(in, "web", "b"), in -> assertVolumes(in, "b"))
        .step("roll back", in -> deploy(in, "web", "a"), in -> assertVolumes(in, "a"))
        .step("delete", in -> delete(in, "web"), in -> assertVolumes(in))
        .step("recreate", in -> deploy(in, "web", "a"), in -> assertVolumes(in, "a"));

    CrashChecks.checkAll(scenario);
  }

  /** Each new user comes before the last one goes, so no delete is ever right until the end. */
  @Test
  void aVolumeThatIsHandedOnIsNeverDeleted() {
    scenario
        .barrier()
        .step(
            "to a reader",
            in -> {
              in.client().resource(Workloads.mounting("reader", "a")).create();
              delete(in, "web");
            },
            in -> assertVolumes(in, "a"))
        .step(
            "to a pod",
            in -> {
              in.client().resource(Workloads.pod("job", "a")).create();
              delete(in, "reader");
            },
            in -> assertVolumes(in, "a"))
        .step(
            "to an annotation",
            in -> {
              in.client().resource(Workloads.unmounted("web", "a")).create();
              in.client().pods().withName("job").delete();
            },
            in -> assertVolumes(in, "a"))
        .step(
            "stuck rollout",
            in -> {
              in.keepPodsFailing(pod -> Workloads.runs(pod, "b"));
              deploy(in, "web", "b");
            },
            in -> assertVolumes(in, "a", "b"))
        .step("delete", in -> delete(in, "web"), in -> assertVolumes(in));

    CrashChecks.checkRecovery(scenario);
  }

  /** With a clock by which no volume is too young to go. */
  private static Operator start(OperatorLife life) {
    var settings = Operator.named(VolumeOperator.NAME).watching(List.of(life.namespace()));
    return VolumeOperator.setUp(
            settings.build(life.client()), false, () -> Instant.now().plus(Grace.PERIOD))
        .start();
  }

  private static void deploy(TestNamespace in, String name, String volume) {
    in.client().resource(Workloads.deployment(name, volume)).forceConflicts().serverSideApply();
  }

  private static void delete(TestNamespace in, String name) {
    in.client().apps().deployments().withName(name).delete();
  }

  /** Each is in use by one ReplicaSet, or by a pod alone. */
  private static void assertVolumes(TestNamespace in, String... names) {
    for (var kind : List.of(AzureVolumePopulator.class, PersistentVolumeClaim.class)) {
      assertThat(in.client().resources(kind).list().getItems())
          .noneMatch(HasMetadata::isMarkedForDeletion)
          .extracting(part -> part.getMetadata().getName())
          .containsExactly(names);
    }
    assertThat(in.client().apps().replicaSets().list().getItems())
        .hasSizeLessThanOrEqualTo(names.length);
  }
}
