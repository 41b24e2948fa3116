package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import ch.qos.logback.classic.Level;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.operatortoolkit.core.ApplyOption;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.testkit.ApiRequest;
import io.operatortoolkit.testkit.Fault;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnershipTest extends Rig {
  private void awaitMirrored(String name, String value) {
    eventually(() -> assertThat(Mirrors.value(find(Secret.class, name))).isEqualTo(value));
  }

  @Test
  void aChildIsOwnedLabelledAndFollowsItsSource() {
    start(Mirrors.controller(runs));
    ConfigMap source = create(configMap("a", "one", Mirrors.LABEL));

    Secret secret = awaitObject(Secret.class, "a");
    assertThat(secret.getMetadata().getLabels()).containsEntry(CarefulClient.MANAGED_BY, "test");
    assertThat(secret.getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getUid, OwnerReference::getController)
        .containsExactly(tuple(source.getMetadata().getUid(), true));

    patch(ConfigMap.class, "a", "{'data':{'value':null,'other':'x'}}");
    eventually(() -> assertThat(find(Secret.class, "a").getData()).containsOnlyKeys("other"));

    delete(ConfigMap.class, "a");
    awaitGone(Secret.class, "a");
  }

  @Test
  void aChildThatIsEditedDeletedOrUnlabelledIsRepaired() {
    create(configMap("a", "one", Mirrors.LABEL));
    start(Mirrors.controller(runs));
    awaitMirrored("a", "one");

    patch(Secret.class, "a", "{'stringData':{'value':'edited'}}");
    awaitMirrored("a", "one");

    delete(Secret.class, "a");
    awaitMirrored("a", "one");

    patch(Secret.class, "a", "{'metadata':{'labels':null}}");
    eventually(() -> assertThat(find(Secret.class, "a").getMetadata().getLabels()).isNotEmpty());
    assertThat(events("a")).isEmpty();
  }

  @Test
  void damageWhileTheOperatorWasDownIsRepairedAndNothingElseIsWritten() {
    List<String> names = List.of("edited", "deleted", "unlabelled", "sound");
    names.forEach(name -> create(configMap(name, "one", Mirrors.LABEL)));
    stopAfter(
        start(Mirrors.controller(new Runs())),
        () -> names.forEach(name -> awaitMirrored(name, "one")));
    String uid = find(Secret.class, "unlabelled").getMetadata().getUid();
    patch(Secret.class, "edited", "{'stringData':{'value':'edited'}}");
    delete(Secret.class, "deleted");
    patch(Secret.class, "unlabelled", "{'metadata':{'labels':null},'stringData':{'value':'x'}}");
    account.clearRequests();

    start(Mirrors.controller(runs));

    names.forEach(name -> runs.await(name, "one"));
    names.forEach(name -> awaitMirrored(name, "one"));
    assertThat(find(Secret.class, "unlabelled").getMetadata().getUid()).isEqualTo(uid);
    assertThat(account.writes()).extracting(ApiRequest::name).doesNotContain("sound");
  }

  @Test
  void itsOwnWriteDoesNotWakeAReconcile() {
    start(Mirrors.controller(runs));
    create(configMap("a", "one", Mirrors.LABEL));
    runs.await("a", "one");
    setValue("a", "two");
    runs.await("a", "two");

    // This event follows the echoes of those writes in the same watch.
    create(configMap("marker", "one", Mirrors.LABEL));
    awaitMirrored("marker", "one");
    patch(Secret.class, "marker", "{'stringData':{'value':'edited'}}");
    awaitMirrored("marker", "one");

    assertThat(runs.notes("a")).containsExactly("one", "two");
  }

  @Test
  void aStrangersObjectIsLeftAloneEvenWithOurLabelAndTheNameIsUsedOnceItIsFree() {
    Secret stranger = Mirrors.secretFor(configMap("a", "theirs"));
    create(stranger);
    stranger.getMetadata().setName("b");
    stranger.getMetadata().setLabels(Map.of(CarefulClient.MANAGED_BY, "test"));
    create(stranger);
    start(Mirrors.controller(runs));

    for (String name : List.of("a", "b")) {
      create(configMap(name, "ours", Mirrors.LABEL));
      Event warning = awaitEvent(name, "NotOurs");
      assertThat(warning.getType()).isEqualTo("Warning");
      assertThat(warning.getMessage()).contains("Secret " + namespace.name() + "/" + name);
      assertThat(Mirrors.value(find(Secret.class, name))).isEqualTo("theirs");

      delete(Secret.class, name);
      awaitMirrored(name, "ours");
    }
  }

  @Test
  void takingOverIsExplicit() {
    String uid = create(Mirrors.secretFor(configMap("a", "theirs"))).getMetadata().getUid();
    create(configMap("a", "ours", Mirrors.LABEL));

    start(Mirrors.controller(runs, ApplyOption.TAKE_OVER));

    awaitMirrored("a", "ours");
    assertThat(find(Secret.class, "a").getMetadata().getUid()).isEqualTo(uid);
  }

  @Test
  void aCreateWhoseReplyIsLostIsRecognisedAsOurs() {
    start(Mirrors.controller(runs));
    proxy.on("watch", "secrets").holdEvents();
    proxy.on("patch", "secrets").times(1).loseReply();

    create(configMap("a", "one", Mirrors.LABEL));

    runs.await("a", "one");
    assertThat(writes("secrets")).extracting(ApiRequest::code).containsExactly(201, 409);
    assertThat(events("a")).isEmpty();
  }

  @Test
  void aChildThatTheCollectorTookIsNotMadeAgainForItsDeadOwner() {
    create(configMap("a", "one", Mirrors.LABEL));
    start(Mirrors.controller(runs));
    awaitMirrored("a", "one");
    proxy.on("watch", "configmaps").holdEvents();
    account.clearRequests();

    delete(ConfigMap.class, "a");

    eventually(() -> assertThat(logs(Level.DEBUG)).anyMatch(line -> line.contains("abandoned")));
    assertThat(account.writes()).isEmpty();
  }

  @Test
  void leavingTheSelectorCleansNothingUp() {
    create(configMap("a", "one", Mirrors.LABEL));
    start(Mirrors.controller(runs));
    awaitMirrored("a", "one");

    patch(ConfigMap.class, "a", "{'metadata':{'labels':null},'data':{'value':'two'}}");
    create(configMap("marker", "one", Mirrors.LABEL));
    runs.await("marker", "one");

    assertThat(Mirrors.value(find(Secret.class, "a"))).isEqualTo("one");
  }

  @Test
  void aControllerInEveryShardSeesTheObjectsOfAll() {
    start(
        settings().shard("shard=1"),
        Controller.of(Widget.class)
            .inEveryShard()
            .reconcile((widget, context) -> runs.note(context, "seen")));

    create(Widget.of("other", "", "shard=2"));
    create(Widget.of("none", ""));

    runs.await("other", "seen");
    runs.await("none", "seen");
  }

  @Test
  void aShardSeesOnlyItsObjectsAndItsChildrenMoveWithThem() {
    Runs other = new Runs();
    start(settings().shard("shard=1"), Mirrors.controller(runs));
    start(settings().shard("shard=2"), Mirrors.controller(other));
    create(configMap("a", "one", Mirrors.LABEL, "shard=1"));
    runs.await("a", "one");
    assertThat(find(Secret.class, "a").getMetadata().getLabels()).containsEntry("shard", "1");
    assertThat(other.all()).isEmpty();

    patch(ConfigMap.class, "a", "{'metadata':{'labels':{'shard':'2'}},'data':{'value':'two'}}");

    other.await("a", "two");
    eventually(
        () ->
            assertThat(find(Secret.class, "a").getMetadata().getLabels())
                .containsEntry("shard", "2"));
    awaitMirrored("a", "two");
    assertThat(runs.notes("a")).doesNotContain("two");
  }

  private void orphan(String name) {
    admin.configMaps().withName(name).withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
    awaitGone(ConfigMap.class, name);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOrphanedChildIsNeverAttachedToItsDeadOwnerAgain(boolean takingOver) {
    create(configMap("a", "one", Mirrors.LABEL));
    start(takingOver ? Mirrors.controller(runs, ApplyOption.TAKE_OVER) : Mirrors.controller(runs));
    runs.await("a", "one");
    Fault held = proxy.on("patch", "secrets").times(1).hold();
    setValue("a", "two");
    held.awaitHit();
    proxy.on("watch", "configmaps").holdEvents();

    orphan("a");
    held.lift();

    eventually(
        () ->
            assertThat(logs(Level.DEBUG))
                .anyMatch(line -> line.contains(takingOver ? "abandoned" : "left alone")));
    assertThat(find(Secret.class, "a").getMetadata().getOwnerReferences()).isEmpty();
    assertThat(writes("secrets")).extracting(ApiRequest::code).containsExactly(201, 409);
  }

  @Test
  void aStrangersObjectIsNotTakenOverForAnOwnerThatIsGone() {
    create(Mirrors.secretFor(configMap("a", "theirs")));
    create(configMap("a", "ours", Mirrors.LABEL));
    Fault held = proxy.on("patch", "secrets").times(1).hold();
    start(Mirrors.controller(runs, ApplyOption.TAKE_OVER));
    held.awaitHit();

    delete(ConfigMap.class, "a");
    held.lift();

    eventually(() -> assertThat(logs(Level.DEBUG)).anyMatch(line -> line.contains("abandoned")));
    assertThat(Mirrors.value(find(Secret.class, "a"))).isEqualTo("theirs");
  }

  @Test
  void aCreateOnlyObjectOfSomeoneElsesCostsNoWriteAndIsMadeOnceItIsGone() {
    create(Mirrors.secretFor(configMap("a", "theirs")));
    create(configMap("a", "ours", Mirrors.LABEL));
    start(Mirrors.controller(runs, ApplyOption.CREATE_ONLY));
    runs.await("a", "ours");
    assertThat(account.writes()).isEmpty();

    delete(Secret.class, "a");

    awaitMirrored("a", "ours");
  }

  @Test
  void childrenAreOnlyThoseThatThisVeryObjectControls() {
    Secret stranger = Mirrors.secretFor(configMap("stranger", ""));
    stranger.getMetadata().setLabels(Map.of(CarefulClient.MANAGED_BY, "test"));
    create(stranger);
    start(ManualTest.pruning());
    create(configMap("a", "a1,a2", Mirrors.LABEL));
    create(configMap("b", "b1", Mirrors.LABEL));
    List.of("a1", "a2", "b1").forEach(name -> awaitObject(Secret.class, name));

    setValue("a", "a2");

    awaitGone(Secret.class, "a1");
    assertThat(writes("secrets")).filteredOn(write -> write.verb().equals("delete")).hasSize(1);
    assertThat(admin.secrets().list().getItems()).hasSize(3);
  }
}
