package io.operatortoolkit.examples.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Quantity;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.rbac.RbacExtension;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The crash checks, on real servers and under the roles in {@code config/}. */
@ExtendWith(ControlPlaneExtension.class)
@Tag("slow")
class CrashTest {
  private static Account account;

  @BeforeAll
  static void install(ControlPlane plane) {
    plane.installCrds(Path.of("config/crd"));
    plane.kubectl("apply", "-f", "config/namespace.yaml");
    plane.kubectl("apply", "-k", "config/rbac");
    plane.runDisruptionController();
    account = plane.account(ValkeyRbac.HOME, "valkey-operator");
    if (RbacExtension.isUpdating()) {
      account.grantClusterWide("*", "*.*");
    }
  }

  @Test
  void noWriteIsLostAndNoSnapshotIsRepeated(ControlPlane plane) {
    Scenario scenario =
        CrashChecks.scenario(plane, CrashTest::start)
            .given(Cache::runServersIn)
            .step("create", in -> new Cache(in).create(2), CrashTest::assertTakesAWrite)
            .barrier()
            .step(
                "upgrade",
                in -> new Cache(in).change("{'image':'valkey/valkey:9.1','storage':'2Gi'}"),
                in -> assertHasTheWrite(in, "cache-1", 2))
            .barrier()
            .step(
                "shrink",
                in -> new Cache(in).change("{'replicas':1}"),
                in -> assertHasTheWrite(in, "cache-0", 1))
            .step("back up", in -> new Cache(in).createBackup(), CrashTest::assertBackupHasEnded)
            .always(in -> assertThat(new Cache(in).snapshots()).isLessThan(2))
            .ignoring("secrets/*", "data.password")
            .ignoring("valkeybackups*", "status*") // After a crash it may be interrupted.
            .mayMiss("* patch valkey*/status*"); // How much of the work it gets to see.

    CrashChecks.checkAll(scenario);
    assertThat(account.requests()).noneMatch(request -> request.code() == 403);
  }

  private static Operator start(OperatorLife life) {
    return Operator.named("valkey-operator")
        .watching(List.of(life.namespace()))
        .build(life.proxy().client(account))
        .add(ValkeyOperator.clusters())
        .add(ValkeyOperator.backups())
        .start();
  }

  private static void assertTakesAWrite(TestNamespace in) {
    new Cache(in).assertReady("cache-0", 2);
    assertThat(new Cache(in).<String>ask(valkey -> valkey.set("key", "value"))).isEqualTo("OK");
  }

  private static void assertHasTheWrite(TestNamespace in, String primary, int replicas) {
    new Cache(in).assertReady(primary, replicas);
    assertThat(new Cache(in).<String>ask(valkey -> valkey.get("key"))).isEqualTo("value");
    assertThat(in.client().persistentVolumeClaims().list().getItems())
        .extracting(claim -> claim.getStatus().getCapacity().get("storage"))
        .containsExactly(new Quantity("2Gi"), new Quantity("2Gi"));
  }

  private static void assertBackupHasEnded(TestNamespace in) {
    ValkeyBackup.State status = new Cache(in).backup().require().getStatus();
    assertThat(status).isNotNull();
    assertThat(status.conditions)
        .filteredOn(condition -> condition.getType().equals("Ready"))
        .extracting(Condition::getReason)
        .containsAnyOf("Reconciled", "StepInterrupted");
  }
}
