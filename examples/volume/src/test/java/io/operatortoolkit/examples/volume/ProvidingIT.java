package io.operatortoolkit.examples.volume;

import static io.operatortoolkit.core.CarefulClient.MANAGED_BY;
import static io.operatortoolkit.examples.volume.Volume.PREFIX;
import static io.operatortoolkit.examples.volume.Workloads.annotated;
import static io.operatortoolkit.examples.volume.Workloads.deployment;
import static io.operatortoolkit.examples.volume.Workloads.mounting;
import static io.operatortoolkit.examples.volume.Workloads.scaled;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.operatortoolkit.testkit.ApiRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which volumes are made, taken over and left alone. */
class ProvidingIT extends Rig {
  @Test
  void theFirstRolloutGetsAMarkedPopulatorAndClaimWithNoOwner() {
    startWithWebOnA();

    assertThat(populator("a").getSpec())
        .isEqualTo(
            new AzureVolumePopulator.Spec(
                "blobs/a", "/data", Map.of("blockSize", 4194304, "concurrency", 5)));
    var spec = claim("a").getSpec();
    assertThat(spec.getAccessModes()).containsExactly("ReadWriteOnce");
    assertThat(spec.getStorageClassName()).isEqualTo("managed-premium-zrs");
    assertThat(spec.getResources().getRequests()).containsEntry("storage", new Quantity("1Gi"));
    assertThat(spec.getDataSourceRef())
        .isEqualTo(new TypedObjectReference("volume.pdok.nl", "AzureVolumePopulator", "a", null));
    for (HasMetadata part : List.of(populator("a"), claim("a"))) {
      assertThat(part.getMetadata().getOwnerReferences()).isEmpty();
      assertThat(part.getMetadata().getLabels()).containsEntry(MANAGED_BY, "volume-operator");
    }
    assertThat(writes()).extracting(ApiRequest::resource).containsExactly(POPULATORS, CLAIMS);
  }

  @Test
  void theSizeAndEitherSpellingOfTheClassAreHonoured() {
    start();
    apply(idle("named", "storage-class-name", "fast"));
    apply(idle("short", "storage-class", "slow"));
    apply(idle("both", "storage-class", "slow", "storage-class-name", "fast"));
    List<String> sizes = List.of("2048Mi", "1.5Gi", ".5Gi", "+1G", "1e9", "1E", "1000000", "1.Gi");
    for (String size : sizes) {
      apply(idle("size-" + sizes.indexOf(size), "storage-capacity", size));
    }

    for (String size : sizes) {
      String name = "size-" + sizes.indexOf(size);
      awaitVolume(name);
      assertThat(claim(name).getSpec().getResources().getRequests())
          .containsEntry("storage", new Quantity(size));
    }
    Map.of("named", "fast", "short", "slow", "both", "slow")
        .forEach(
            (name, storageClass) -> {
              awaitVolume(name);
              assertThat(claim(name).getSpec().getStorageClassName()).isEqualTo(storageClass);
            });
    stop();
    assertThat(writes()).extracting(ApiRequest::resource).doesNotContain("events");
  }

  @Test
  void aDeploymentWithNoAnnotationsOrNoRevisionGetsNothing() {
    start();
    rollOut(mounting("web", "a"));
    rollOut(mounting("web", "b"));
    apply(deployment("paused", "c").edit().editSpec().withPaused(true).endSpec().build());

    settle();

    assertThat(writes()).isEmpty();
    assertThat(replicaSets()).hasSize(2);
  }

  @Test
  void aMistakeIsNamedOnTheDeploymentAndWaitsForItsCorrection() {
    List<Deployment> mistaken =
        List.of(
            annotated(mounting("missing", "x"), "storage-capacity", "1Gi"),
            idle("size", "storage-capacity", "1 GB"),
            idle("zero", "storage-capacity", "0Gi"),
            idle("name", "resource-suffix", "My/Volume"),
            idle("class", "storage-class", "Fast_SSD"));
    mistaken.forEach(this::apply);
    // Kubernetes changes each of them once more, which would rightly bring another try.
    eventually(
        () ->
            assertThat(admin.apps().deployments().list().getItems())
                .allMatch(
                    it ->
                        it.getMetadata()
                            .getAnnotations()
                            .containsKey("deployment.kubernetes.io/revision")));
    start();

    awaitWarning(
        "missing",
        PREFIX + "resource-suffix: Required",
        PREFIX + "blob-prefix: Required",
        PREFIX + "volume-path: Required");
    awaitWarning("size", PREFIX + "storage-capacity", "\"1 GB\"");
    awaitWarning("zero", PREFIX + "storage-capacity", "\"0Gi\"");
    awaitWarning("name", PREFIX + "resource-suffix", "\"My/Volume\"");
    awaitWarning("class", PREFIX + "storage-class", "\"Fast_SSD\"");
    settle();
    assertThat(writes())
        .hasSameSizeAs(mistaken)
        .extracting(ApiRequest::resource)
        .containsOnly("events");
    assertThat(warnings("size")).extracting(Event::getCount).containsExactly(1);

    apply(idle("size", "storage-capacity", "1G"));
    awaitVolume("size");
  }

  @Test
  void someoneElsesClaimIsNeverChangedOrDeleted() {
    PersistentVolumeClaim plain = Volume.of(deployment("web", "a")).claim();
    plain.getSpec().setDataSourceRef(null);
    PersistentVolumeClaim withOurLabel = Volume.of(deployment("web", "b")).claim();
    withOurLabel.getSpec().getDataSourceRef().setName("another");
    withOurLabel.getMetadata().getLabels().put(MANAGED_BY, "volume-operator");
    apply(plain);
    apply(withOurLabel);
    start();

    rollOut(deployment("web", "a"));
    awaitWarning("web", "The claim a ", "left alone");
    rollOut(deployment("web", "b"));
    awaitWarning("web", "The claim b ", "left alone");
    awaitReplicaSets(1);
    deleteDeployment("web");
    eventually(() -> assertThat(admin.pods().list().getItems()).isEmpty());
    settle();

    assertThat(writes()).extracting(ApiRequest::resource).containsOnly("events", "replicasets");
  }

  @Test
  void aChangedAnnotationWarnsAndTakesEffectOnlyWhenTheUserDeletesTheClaim() {
    start();
    apply(idle("a"));
    String uid = awaitVolume("a");
    account.clearRequests();

    Map.of("storage-capacity", "5Gi", "storage-class-name", "fast", "volume-path", "/other")
        .forEach(
            (key, value) -> {
              apply(idle("a", key, value));
              awaitWarning("a", "not recreated", value);
            });
    apply(idle("a", "blob-prefix", "newer"));
    awaitWarning("a", "not recreated", "\"newer\"", "\"blobs/a\"");
    assertThat(writes()).extracting(ApiRequest::resource).containsOnly("events");

    admin.resource(claim("a")).delete();

    assertThat(awaitVolume("a")).isNotEqualTo(uid);
    assertThat(populator("a").getSpec().blobPrefix()).isEqualTo("newer");
  }

  @Test
  void theGoOperatorsVolumesAreTakenOverIfAnAnnotationNamesThem() {
    for (String name : List.of("old", "current", "handmade")) {
      Volume volume = Volume.of(deployment("web", name));
      admin.resource(volume.populator()).create();
      admin.resource(volume.claim()).create();
    }
    rollOut(deployment("web", "old"));
    rollOut(deployment("web", "current"));
    String uid = awaitVolume("current");

    start();

    awaitReplicaSets(1);
    assertThat(deletes()).hasSize(3).startsWith(POPULATORS + "/old", CLAIMS + "/old");
    assertThat(awaitVolume("current")).isEqualTo(uid);
    assertThat(warnings("web")).isEmpty();

    deleteDeployment("web");
    awaitNoVolume("current");
    assertThat(writes()).extracting(ApiRequest::name).doesNotContain("handmade");
  }

  @Test
  void aRestartWritesNothingButTheLease() {
    start(settings().leaderElection(namespace.name()), false);
    rollOut(deployment("web", "a"));
    rollOut(deployment("web", "b"));
    awaitReplicaSets(1);
    stop();
    account.clearRequests();

    start(settings().leaderElection(namespace.name()), false);
    settle();

    assertThat(writes()).extracting(ApiRequest::resource).containsOnly("leases");
  }

  /** Has no pods, and asks for a volume of its own name. */
  private static Deployment idle(String name, String... annotations) {
    return scaled(annotated(deployment(name, name), annotations), 0);
  }
}
