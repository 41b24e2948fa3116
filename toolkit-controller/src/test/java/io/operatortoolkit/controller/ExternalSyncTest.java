package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.operatortoolkit.controller.Directory.Entry;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSyncTest extends SweepBench {
  private final Directory directory = new Directory();

  private Controller<Gadget> example() {
    return ExternalSync.of(Controller.of(Gadget.class).reportingReady(), "example.com/clean-up")
        .withMarks("production", directory);
  }

  @Test
  void anEntryFollowsItsObjectAndAnOrphanIsCollectedAtStart() {
    Operator first = start(example());
    create(wanting("a"));
    create(wanting("b"));
    awaitReady("a", "True", "Reconciled");
    awaitReady("b", "True", "Reconciled");
    setText("a", "y");
    awaitReady("a", "True", "Reconciled");
    assertThat(directory.entries).containsEntry("a", new Entry(markOf("a"), "y"));

    first.close();
    stripAndDelete("b");
    directory.writes.clear();
    account.clearRequests();
    start(example());
    eventually(() -> assertThat(directory.writes).containsExactly("delete b"));
    assertThat(account.writes()).isEmpty();

    gadget("a").delete();
    awaitGone(gadget("a"));
    assertThat(directory.entries).isEmpty();
  }

  @Test
  void theFinalizerStaysWhileTheSystemIsDownOrStillShowsTheEntry() {
    AtomicBoolean down = new AtomicBoolean(true);
    Directory slow =
        new Directory() {
          @Override
          public void delete(String id, ClusterAccess cluster) throws IOException {
            if (down.get()) {
              throw new IOException("no route");
            }
          }
        };
    start(syncing(slow));
    create(wanting("a"));
    awaitReady("a", "True", "Reconciled");
    gadget("a").delete();
    assertThat(awaitReady("a", "False", "ReconcileFailed")).isEqualTo("no route");

    down.set(false);
    assertThat(awaitReady("a", "False", "Deleting")).contains("is being deleted");
    slow.entries.clear();
    setText("a", "wakes it");
    awaitGone(gadget("a"));
  }

  @Test
  void anotherInstallationsEntryAndAHandMadeOneAreNeverTouched() {
    Map<String, Entry> foreign =
        Map.of(
            "a", new Entry(markOf("a").replace("production/", "production-2/"), "theirs"),
            "gone", new Entry(markOf("gone").replace("production/", "staging/"), "theirs"),
            "other-kind", new Entry(markOf("gone").replace("Gadget", "Gizmo"), "theirs"),
            "by-hand", new Entry(null, "mine"));
    directory.entries.putAll(foreign);
    seed(directory, "orphan");
    start(syncing(directory));
    create(wanting("a"));
    create(wanting("by-hand"));

    assertThat(awaitReady("a", "False", "NotOurs")).contains("has the mark \"production-2/");
    assertThat(awaitReady("by-hand", "False", "NotOurs")).contains("has no mark");
    gadget("a").delete();
    gadget("by-hand").delete();
    awaitGone(gadget("a"));
    awaitGone(gadget("by-hand"));
    eventually(() -> assertThat(directory.writes).containsExactly("delete orphan"));
    assertThat(nextSweeps().entries()).isZero();
    assertThat(directory.entries).isEqualTo(foreign);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashAfterTheExternalCreateLosesNoEntry(boolean deletedMeanwhile) {
    Directory crashing =
        new Directory() {
          @Override
          public Result ensure(Gadget gadget, String mark, ReconcileContext<Gadget> context)
              throws Exception {
            boolean first = calls.isEmpty();
            String finalizers = gadget("a").get().getFinalizers().toString();
            Result result = super.ensure(gadget, mark, context);
            if (first) {
              calls.add(finalizers);
              new CountDownLatch(1).await();
            }
            return result;
          }
        };
    Operator first = start(syncing(crashing), settings -> settings.shutdownGrace(OFTEN));
    create(wanting("a"));
    awaitCalls("[" + FINALIZER + "]");
    first.close();
    assertThat(gadget("a").get().condition("Ready")).isEmpty();

    if (deletedMeanwhile) {
      gadget("a").delete();
      start(syncing(crashing));
    } else {
      start(syncing(crashing));
      awaitReady("a", "True", "Reconciled");
      gadget("a").delete();
    }
    awaitGone(gadget("a"));
    assertThat(crashing.writes).containsExactly("put a=x", "delete a");
  }

  @Test
  void anEntryThatShowsOnlyAfterItsObjectIsGoneIsCollected() {
    AtomicBoolean visible = new AtomicBoolean();
    Directory late =
        new Directory() {
          @Override
          public ExternalSync.Lookup find(String id, ClusterAccess cluster) throws Exception {
            return visible.get() ? super.find(id, cluster) : ExternalSync.Lookup.absent();
          }
        };
    start(syncing(late));
    create(wanting("a"));
    awaitReady("a", "True", "Reconciled");
    gadget("a").delete();
    awaitGone(gadget("a"));
    assertThat(late.entries).containsOnlyKeys("a");

    visible.set(true);
    eventually(() -> assertThat(late.writes).containsExactly("put a=x", "delete a"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ofTwoObjectsThatWantOneEntryTheFirstKeepsIt(boolean holderIsDeleted) {
    create(wanting("a", "shared", "a"));
    create(wanting("b", "shared", "b"));
    start(syncing(directory));
    eventually(() -> assertThat(directory.entries).isNotEmpty());
    String holder = directory.entries.get("shared").text();
    String loser = holder.equals("a") ? "b" : "a";
    assertThat(awaitReady(loser, "False", "NotOurs"))
        .contains("\"shared\"", "belongs to Gadget " + namespace.name() + "/" + holder);

    if (holderIsDeleted) {
      gadget(holder).delete();
      awaitReady(loser, "True", "Reconciled");
      assertThat(directory.writes)
          .containsExactly("put shared=" + holder, "delete shared", "put shared=" + loser);
    } else {
      gadget(loser).delete();
      awaitGone(gadget(loser));
      nextSweeps();
      assertThat(directory.writes).containsExactly("put shared=" + holder);
    }
  }

  @Test
  void anObjectThatNamesNoEntryIsInvalidAndCanBeDeleted() {
    start(syncing(directory));
    create(wanting("a", null, "x"));
    assertThat(awaitReady("a", "False", "Invalid")).contains("names no external entry");
    gadget("a").delete();
    awaitGone(gadget("a"));
  }

  @Test
  void badSettingsAreRefusedAtOnce() {
    ExternalSync<Gadget> sync = ExternalSync.of(Controller.of(Gadget.class), FINALIZER);
    assertThatThrownBy(() -> sync.holdingBackAbove(10, 50)).hasMessageContaining("from 0 to 1");
    assertThatThrownBy(() -> sync.withMarks("", directory))
        .hasMessageContaining("The installation id \"\" is not valid");
  }
}
