package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.operatortoolkit.testkit.Fault;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(EtcdRbac.class)
class SyncTest extends OperatorBench {
  @Test
  void keysAndValuesAreStoredByteForByte() {
    start();
    sync("a", "/a=line\n", "a=", " é\n= 🙂\r\n", "null=null");

    assertThat(etcd.contents())
        .isEqualTo(Map.of("/a", "line\n", "a", "", " é\n", " 🙂\r\n", "null", "null"))
        .isEqualTo(recorded("a"));
    assertThat(object("a").require().getStatus().lastSyncedTime)
        .isAfterOrEqualTo(
            Instant.parse(object("a").require().getMetadata().getCreationTimestamp()));
  }

  @Test
  void oneChangeIsOneTransactionAndAnUnchangedKeyIsNotRewritten() {
    start();
    sync("a", "same=1", "changed=1", "removed=1");
    long before = etcd.revision();

    sync("a", "same=1", "changed=2", "added=2");
    assertThat(etcd.contents())
        .isEqualTo(Map.of("same", "1", "changed", "2", "added", "2"))
        .isEqualTo(recorded("a"));
    sync("a", "added=2", "changed=2", "same=1");
    assertThat(etcd.revision()).isEqualTo(before + 1);

    patch("a", "{'spec':null}");
    awaitReady("a", "Reconciled");
    assertThat(etcd.contents()).isEmpty();
  }

  @Test
  void aThousandKeysAreSplitOnlyAboveTheLimitOf128Operations() {
    String[] items = IntStream.range(0, 1000).mapToObj(i -> "/" + i + "=1").toArray(String[]::new);
    long empty = etcd.revision();
    start();
    sync("a", items);
    assertThat(etcd.contents()).isEqualTo(config("a", items).values());
    assertThat(etcd.revision()).isEqualTo(empty + 8);

    IntStream.range(0, 128).forEach(i -> items[i * 7] = "/" + (i * 7) + "=2");
    sync("a", items);
    assertThat(etcd.contents()).isEqualTo(config("a", items).values());
    assertThat(etcd.revision()).isEqualTo(empty + 9);

    delete("a");
    assertThat(etcd.contents()).isEmpty();
  }

  @Test
  void aListedKeyIsRestoredAndNoOtherIsTouched() {
    etcd.put("/a/by-hand", "mine");
    start();
    sync("a", "/a=1", "/b=", "/dropped=1");
    sync("a", "/a=1", "/b=");

    etcd.put("/dropped", "mine");
    etcd.put("/a", "tampered");
    etcd.delete("/b");
    awaitContents(Map.of("/a", "1", "/b", "", "/a/by-hand", "mine", "/dropped", "mine"));

    delete("a");
    assertThat(etcd.contents()).containsOnlyKeys("/a/by-hand", "/dropped");
  }

  @Test
  void aRestartWithNothingChangedWritesNothing() {
    start();
    sync("a", "k=1");
    apply("loser", "k=2", "own=2");
    awaitReady("loser", "KeyConflict");
    stop();
    long revision = etcd.revision();
    account.clearRequests();

    start();
    awaitRounds();
    assertThat(account.writes()).isEmpty();
    assertThat(etcd.revision()).isEqualTo(revision);
  }

  @Test
  void theCopyHasNothingOfTheOriginalsAndIsNeverSynced() {
    EtcdConfig config = config("a", "k=1");
    config.getMetadata().setLabels(Map.of("app.kubernetes.io/instance", "shop"));
    config.getMetadata().setAnnotations(Map.of("argocd.argoproj.io/tracking-id", "shop"));
    String uid = admin.resource(config).create().getMetadata().getUid();
    apply("stray-last-synced", "stray=1");
    start();
    awaitReady("a", "Reconciled");
    awaitRounds();

    EtcdConfig copy = object("a-last-synced").require();
    assertThat(copy.getSpec()).isEqualTo(config.getSpec());
    assertThat(copy.getMetadata().getLabels()).containsOnlyKeys("operatortoolkit.io/managed-by");
    assertThat(copy.getMetadata().getAnnotations().values()).containsOnly(uid, "Delete");
    assertThat(copy.getMetadata().getOwnerReferences()).isEmpty();
    assertThat(copy.getFinalizers()).isEmpty();
    assertThat(copy.getStatus().conditions).isNull();
    assertThat(admin.resources(EtcdConfig.class).list().getItems()).hasSize(3);
    assertThat(etcd.contents()).containsOnlyKeys("k");
  }

  @Test
  void noKeyIsPutBeforeItIsRecorded() {
    Fault refused = proxy.on("patch", "etcdconfigs").named("a-last-synced").answer(500);
    start();
    apply("a", "k=1");
    refused.awaitHits(2);
    assertThat(etcd.contents()).isEmpty();

    refused.lift();
    awaitContents(Map.of("k", "1"));
  }

  @Test
  void aKeyThatIsListedAgainIsNotDeletedFromAStaleCache() {
    start();
    sync("a", "k=1", "other=1");
    Fault check = proxy.on("get", "etcdconfigs").named("a-last-synced").hold();
    apply("a", "other=2");
    check.awaitHit();
    proxy.on("watch", "etcdconfigs").holdEvents();
    apply("a", "k=1", "other=2");
    check.lift();

    eventually(() -> assertThat(etcd.contents()).containsEntry("other", "2"));
    assertThat(etcd.contents()).containsEntry("k", "1");
  }

  @Test
  void aMistakeIsNamedChangesNothingAndHoldsUpNobody() {
    start();
    sync("a", "k=1");
    apply("a", "x=1", "=1", "x=2");
    awaitReady("a", "Invalid", "spec.items[1].key", "spec.items[2].key: Duplicate value: \"x\"");
    String longName = "n".repeat(242);
    apply(longName, "y=1");
    awaitReady(longName, "Invalid", "metadata.name");
    delete(longName);
    sync("b", "b=1");

    awaitRounds();
    assertThat(etcd.contents()).containsOnlyKeys("k", "b");
    sync("a", "x=1");
    assertThat(etcd.contents()).containsOnlyKeys("x", "b");
    eventually(
        () ->
            assertThat(admin.v1().events().list().getItems())
                .anyMatch(event -> event.getMessage().contains("Duplicate value")));
  }

  @Test
  void theSchemaRequiresKeyAndValue() {
    apply("a");
    assertThatThrownBy(() -> patch("a", "{'spec':{'items':[{}]}}"))
        .hasMessageContainingAll("items[0].key: Required", "items[0].value: Required");
  }
}
