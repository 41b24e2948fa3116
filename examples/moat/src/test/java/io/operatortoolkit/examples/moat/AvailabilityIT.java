package io.operatortoolkit.examples.moat;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.operatortoolkit.harness.InstalledExample;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Replicas and API servers that go away, with the settings that {@code config/} ships. */
@ExtendWith(ControlPlaneExtension.class)
class AvailabilityIT {
  private final ControlPlane plane;
  private final InstalledExample moat;
  private final Site site;
  private final OperatorProcess leader;

  AvailabilityIT(ControlPlane plane, TestNamespace namespace) {
    this.plane = plane;
    moat = InstalledExample.of(plane, Path.of(""));
    site = new Site(namespace.client());
    site.deploy("a");
    site.configure("moat", Site.BLOCK);
    leader = moat.start();
    site.awaitHash(leader, "a", Site.BLOCK_HASH);
  }

  @AfterEach
  void stop() {
    plane.startApiServer();
    moat.close();
  }

  @Test
  @Tag("slow")
  void aStandbyTakesOverFromAKilledLeader() {
    OperatorProcess standby = moat.start().awaitLog("Standing by").awaitReady();
    site.reconfigure(leader, "a", "for the leader");
    assertThat(standby.log()).doesNotContain("Rolling");

    leader.kill();

    site.reconfigure(standby, "a", "for the standby");
  }

  @Test
  void sigtermHandsOverWithoutWaitingForTheLeaseToExpire() {
    OperatorProcess standby = moat.start().awaitLog("Standing by");
    String first = lease().getHolderIdentity();

    assertThat(leader.terminate().awaitExit()).isZero();

    assertThat(lease().getHolderIdentity()).isNotEqualTo(first);
    site.reconfigure(standby, "a", "for the standby");
  }

  @Test
  @Tag("slow")
  void isBackAtWorkWithinTenSecondsOfAnOutageLongerThanItsLease() {
    leader.awaitReady();
    int leaseSeconds = lease().getLeaseDurationSeconds();
    long linesBefore = leader.log().lines().count();

    plane.stopApiServer();
    Instant longerThanTheLease = Instant.now().plusSeconds(leaseSeconds + 2);
    leader.awaitLog("Lost ");
    leader.await("the lease has expired", () -> Instant.now().isAfter(longerThanTheLease));
    assertThat(leader.probe("/healthz").code()).isEqualTo(200);
    assertThat(leader.probe("/readyz").body()).contains("no connection to");
    plane.startApiServer();
    long back = System.nanoTime();
    site.reconfigure(leader, "a", "after the outage");

    Duration took = Duration.ofNanos(System.nanoTime() - back);
    leader.awaitReady();
    List<String> lines =
        leader.log().lines().skip(linesBefore).filter(line -> !line.contains("Cause: ")).toList();
    System.out.println("Back at work after " + took + ":\n" + String.join("\n", lines));
    assertThat(took).isLessThan(Duration.ofSeconds(10));
    assertThat(lines)
        .hasSizeLessThanOrEqualTo(12)
        .anyMatch(line -> line.contains("The API server works again"));
  }

  private LeaseSpec lease() {
    return plane
        .client()
        .leases()
        .inNamespace("moat-system")
        .withName("86a223f3.moat.arxignis.com")
        .require()
        .getSpec();
  }
}
