package io.operatortoolkit.examples.volume;

import static io.operatortoolkit.examples.volume.Workloads.deployment;
import static io.operatortoolkit.examples.volume.Workloads.pod;
import static io.operatortoolkit.examples.volume.Workloads.replicaSet;
import static io.operatortoolkit.examples.volume.Workloads.runs;
import static io.operatortoolkit.examples.volume.Workloads.scaled;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.testkit.Fault;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No lagging watch, failed request or crash loses a claim, or leaves one behind. */
class FailureIT extends Rig {
  static Stream<Named<HasMetadata>> users() {
    return Stream.of(
        Named.of("the Deployment, recreated", scaled(deployment("web", "a"), 0)),
        Named.of(
            "a ReplicaSet",
            replicaSet("bare", "a").edit().editSpec().withReplicas(0).endSpec().build()),
        Named.of("a pod", pod("debug", "a")));
  }

  @ParameterizedTest
  @MethodSource("users")
  void aUserThatTheCacheHasNotSeenKeepsTheVolume(HasMetadata user) {
    startWithWebOnA();
    Fault liveRead = proxy.on("list", "deployments").hold();
    deleteDeployment("web");
    liveRead.awaitHit();

    lagWatches();
    apply(user);
    liveRead.lift();
    stop();

    assertThat(deletes()).isEmpty();
  }

  @Test
  void aRecreatedDeploymentIsNotMistakenForTheOneInTheCache() {
    String uid = startWithWebOnA();
    Fault lag = proxy.on("watch", "deployments").holdEvents();

    deleteDeployment("web");
    awaitReplicaSets(0);
    rollOut(deployment("web", "b"));
    rollOut(deployment("web", "a"));
    assertThat(deletes()).isEmpty();

    lag.lift();
    awaitReplicaSets(1);
    settle();
    assertThat(awaitVolume("a")).isEqualTo(uid);
    assertThat(deletes()).doesNotContain(POPULATORS + "/a", CLAIMS + "/a");
  }

  @Test
  void aRollbackThatTheCacheHasNotSeenKeepsTheVolume() {
    startWithWebOnA();
    Fault liveRead = proxy.on("list", "deployments").hold();
    rollOut(deployment("web", "b"));
    liveRead.awaitHit();

    lagWatches();
    undoRollout();
    liveRead.lift();
    stop();

    assertThat(deletes()).isEmpty();
  }

  @Test
  void aRevisionThatIsNoLongerAvailableKeepsTheOneBeforeIt() {
    startWithWebOnA();
    Fault liveRead = proxy.on("list", "deployments").hold();
    rollOut(deployment("web", "b"));
    liveRead.awaitHit();

    lagWatches();
    namespace.keepPodsFailing(pod -> runs(pod, "b"));
    admin.pods().delete();
    eventually(
        () ->
            assertThat(replicaSets())
                .allMatch(set -> set.getStatus().getAvailableReplicas() == null));
    liveRead.lift();
    stop();

    assertThat(deletes()).isEmpty();
  }

  @Test
  void aDeploymentThatReturnsBetweenTheTwoDeletesKeepsItsClaim() {
    String uid = startWithWebOnA();
    Fault firstDelete = proxy.on("delete", POPULATORS).holdReply();
    Fault populatorWatch = proxy.on("watch", POPULATORS).holdEvents();
    deleteDeployment("web");
    eventually(() -> assertThat(populator("a")).isNull());

    Fault lag = lagWatches();
    apply(deployment("web", "a"));
    Fault liveRead = proxy.on("list", "deployments").hold();
    firstDelete.lift();
    populatorWatch.lift();
    liveRead.awaitHit().lift();
    lag.lift();

    assertThat(awaitVolume("a")).isEqualTo(uid);
    stop();
    assertThat(deletes()).containsExactly(POPULATORS + "/a");
  }

  @Test
  void aClaimThatLosesItsMarkAtTheLastMomentStays() {
    startWithWebOnA();
    Fault delete = proxy.on("delete", CLAIMS).hold();
    deleteDeployment("web");
    delete.awaitHit();

    plane.kubectl("label", "pvc", "a", "-n", namespace.name(), CarefulClient.MANAGED_BY + "-");
    delete.lift();
    settle();

    assertThat(claim("a").isMarkedForDeletion()).isFalse();
  }

  @Test
  void aFailedLiveReadDeletesNothing() {
    startWithWebOnA();
    Fault failure = proxy.on("list", "pods").answer(500);

    deleteDeployment("web");
    failure.awaitHits(2);
    assertThat(deletes()).isEmpty();

    failure.lift();
    awaitNoVolume("a");
  }

  @Test
  void aCleanUpThatIsCutOffBetweenTwoDeletesIsFinishedByTheNextProcess() {
    startWithWebOnA();
    String old = "replicasets/" + replicaSets().get(0).getMetadata().getName();
    List<Fault> cuts =
        Stream.of(CLAIMS, "replicasets").map(kind -> proxy.on("delete", kind).drop()).toList();

    rollOut(deployment("web", "b"));
    for (Fault cut : cuts) {
      cut.awaitHit();
      stop();
      assertThat(replicaSets()).hasSize(2);
      cut.lift();
      start();
    }

    awaitReplicaSets(1);
    assertThat(deletes()).containsExactly(POPULATORS + "/a", CLAIMS + "/a", old);
  }

  @Test
  void aPopulatorWhoseClaimWasNeverMadeIsCollected() {
    start();
    Fault cut = proxy.on("patch", CLAIMS).drop();
    apply(deployment("web", "a"));
    cut.awaitHit();
    stop();
    assertThat(populator("a")).isNotNull();

    deleteDeployment("web");
    outlastGrace();
    start();

    awaitNoVolume("a");
  }

  @Test
  void aClaimThatIsStillTerminatingIsMadeAgainOnceItHasGone() {
    String uid = startWithWebOnA();
    var resource = admin.persistentVolumeClaims().withName("a");
    resource.accept(claim -> claim.addFinalizer("example.com/slow"));
    deleteDeployment("web");
    eventually(() -> assertThat(claim("a").getFinalizers()).containsExactly("example.com/slow"));

    rollOut(deployment("web", "a"));
    settle();
    assertThat(populator("a")).isNull();
    resource.accept(claim -> claim.removeFinalizer("example.com/slow"));

    assertThat(awaitVolume("a")).isNotEqualTo(uid);
  }

  private Fault lagWatches() {
    return proxy.on("watch", "deployments", "replicasets", "pods").holdEvents();
  }
}
