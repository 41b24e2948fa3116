package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The Go operator's copy is its original under another name, with all of its metadata. */
@ExtendWith(EtcdRbac.class)
class TakeOverTest extends OperatorBench {
  private EtcdConfig syncAsGoDoes(String name, String... items) {
    var owner = admin.serviceAccounts().withName(namespace.account("owner").name()).require();
    EtcdConfig config = config(name, items);
    ObjectMeta metadata = config.getMetadata();
    metadata.setLabels(Map.of("app.kubernetes.io/instance", "shop"));
    metadata.setAnnotations(Map.of("argocd.argoproj.io/tracking-id", "shop"));
    metadata.setOwnerReferences(
        List.of(
            new OwnerReferenceBuilder()
                .withApiVersion("v1")
                .withKind("ServiceAccount")
                .withName("owner")
                .withUid(owner.getMetadata().getUid())
                .build()));
    admin.resource(config).serverSideApply();
    config.values().forEach(etcd::put);
    metadata.setName(name + "-last-synced");
    return admin.resource(config).create();
  }

  @Test
  void itsCopyIsTakenOverInPlaceAndEtcdIsNotWritten() {
    String uid = syncAsGoDoes("a", "k=1", "other=1").getMetadata().getUid();
    long revision = etcd.revision();
    start();
    awaitReady("a", "Reconciled");

    ObjectMeta copy = object("a-last-synced").require().getMetadata();
    assertThat(copy.getUid()).isEqualTo(uid);
    assertThat(copy.getLabels()).isEmpty();
    assertThat(copy.getOwnerReferences()).isEmpty();
    assertThat(copy.getAnnotations().values())
        .containsOnly(object("a").require().getMetadata().getUid(), "Delete");
    assertThat(etcd.revision()).isEqualTo(revision);

    delete("a");
    assertThat(etcd.contents()).isEmpty();
  }

  @Test
  void anItemRemovedSinceItsLastSyncIsDeleted() {
    syncAsGoDoes("a", "k=1", "removed=1");
    apply("a", "k=1");
    start();
    awaitContents(Map.of("k", "1"));
  }

  @Test
  void ofTwoThatSharedAKeyItsLastWriterHoldsItAndANewcomerDoesNot() {
    String first = syncAsGoDoes("c", "k=first").getMetadata().getCreationTimestamp();
    eventually(() -> assertThat(Instant.now()).isAfter(Instant.parse(first).plusSeconds(1)));
    syncAsGoDoes("b", "k=last");
    apply("a", "k=new");
    long revision = etcd.revision();
    start();

    awaitReady("a", "KeyConflict", "/b");
    awaitReady("c", "KeyConflict", "/b");
    awaitReady("b", "Reconciled");
    assertThat(etcd.revision()).isEqualTo(revision);
  }

  @Test
  void whatADeletedObjectLeftIsNotDeletedByANewOneOfItsName() {
    String made = syncAsGoDoes("a", "left=1", "k=1").getMetadata().getCreationTimestamp();
    delete("a");
    eventually(() -> assertThat(Instant.now()).isAfter(Instant.parse(made).plusSeconds(1)));
    start();

    sync("a", "k=2");
    assertThat(etcd.contents()).isEqualTo(Map.of("left", "1", "k", "2"));
    delete("a");
    assertThat(etcd.contents()).isEqualTo(Map.of("left", "1"));
  }

  @Test
  void itsCopyOfADeletedObjectIsNotCollectedAndHoldsNoKey() {
    start();
    sync("ours", "ours=1");
    stop();
    vanish("ours");
    syncAsGoDoes("gone", "left=1", "wanted=1");
    delete("gone");
    start();

    awaitGone("ours-last-synced");
    sync("b", "wanted=2");
    assertThat(etcd.contents()).isEqualTo(Map.of("left", "1", "wanted", "2"));
    assertThat(object("gone-last-synced").require().getMetadata().getLabels()).hasSize(1);
  }
}
