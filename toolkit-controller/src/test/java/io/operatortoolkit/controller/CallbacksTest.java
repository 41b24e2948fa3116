package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.testkit.Fault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallbacksTest extends PatternBench {

  private Controller<ConfigMap> example() {
    return Callbacks.of(Controller.of(ConfigMap.class).selecting("chosen=yes"))
        .onAdded((map, context) -> report("added", map))
        .onModified((map, context) -> report("modified", map))
        .onDeleted((map, context) -> report("deleted", map))
        .onUnselected((map, context) -> report("unselected", map))
        .build();
  }

  private void report(String what, ConfigMap map) {
    calls.add(what + " " + map.getData().get("text"));
  }

  private void edit(String name, String text) {
    patch(configMap(name), "{'data':{'text':'" + text + "'}}");
  }

  @Test
  void everyChangeComesInOrderEvenInABurst() {
    start(example());
    Fault lag = proxy.on("watch", "configmaps").holdEvents();
    create(configMap("other", "never seen"));
    create(labelled(configMap("a", "1")));
    edit("a", "2");
    edit("a", "3");
    configMap("a").delete();
    create(labelled(configMap("a", "4")));
    lag.lift();

    awaitCalls("added 1", "modified 2", "modified 3", "deleted 3", "added 4");
    assertThat(account.writes()).isEmpty();
  }

  @Test
  void aRestartAddsWhatExistsAndLeavingTheSelectorIsNoDeletion() {
    Controller<ConfigMap> controller = example();
    create(labelled(configMap("a", "1")));
    Operator first = start(controller);
    awaitCalls("added 1");
    first.close();

    start(controller);
    awaitCalls("added 1", "added 1");
    unlabel(configMap("a"));
    awaitCalls("added 1", "added 1", "unselected 1");
  }

  @Test
  void aRelistDeliversWhatWasMissedAndNothingElse() {
    create(labelled(configMap("gone", "gone")));
    create(labelled(configMap("edited", "before")));
    create(labelled(configMap("same", "same")));
    start(example());
    eventually(() -> assertThat(calls).hasSize(3));
    calls.clear();

    Fault list = proxy.on("list", "configmaps").hold();
    proxy.on("watch", "configmaps").times(1).answerWithErrorEvent(410);
    proxy.cutConnections();
    list.awaitHit();
    configMap("gone").delete();
    edit("edited", "after");
    list.lift();

    eventually(() -> assertThat(calls).containsExactlyInAnyOrder("deleted gone", "modified after"));
  }

  @Test
  void aRelistThatOvertakesACallbacksOwnWriteRepeatsNothing() {
    create(labelled(configMap("a", "old")));
    Fault lag = proxy.on("watch", "configmaps").holdEvents();
    start(
        Callbacks.of(Controller.of(ConfigMap.class).selecting("chosen=yes"))
            .onAdded(
                (map, context) -> {
                  if (calls.isEmpty()) {
                    context.edit(map, edited -> edited.getData().put("seen", "yes"));
                  }
                  report("added", map);
                })
            .onModified((map, context) -> report("modified", map))
            .onDeleted((map, context) -> report("deleted", map))
            .build());
    awaitCalls("added old");
    configMap("a").delete();
    create(labelled(configMap("a", "new")));
    Fault expired = proxy.on("watch", "configmaps").times(1).answerWithErrorEvent(410);
    proxy.cutConnections();
    expired.awaitHit();
    lag.lift();
    awaitCall("added new");
    edit("a", "last");
    awaitCalls("added old", "deleted old", "added new", "modified last");
  }

  /** The filter holds the store, so that a change often comes between an errand and a reconcile. */
  @Test
  void noChangeIsLostWhenTheNextComesRightBehindIt() {
    start(
        Callbacks.of(
                Controller.of(ConfigMap.class)
                    .selecting("chosen=yes")
                    .wakingOn(
                        (old, now) -> {
                          LockSupport.parkNanos(2_000_000);
                          return true;
                        }))
            .onAdded((map, context) -> report("added", map))
            .onModified((map, context) -> report("modified", map))
            .build());
    Fault lag = proxy.on("watch", "configmaps").holdEvents();
    create(labelled(configMap("a", "0")));
    List<String> expected = new ArrayList<>(List.of("added 0"));
    for (int i = 1; i <= 80; i++) {
      edit("a", "" + i);
      expected.add("modified " + i);
    }
    lag.lift();
    awaitCall("modified 80");
    assertThat(calls).isEqualTo(expected);
  }

  @Test
  void aCallbackThatThrowsIsRetried() {
    AtomicInteger tries = new AtomicInteger();
    Step<ConfigMap> everyThirdWorks =
        (map, context) -> {
          if (tries.incrementAndGet() % 3 != 0) {
            throw new IOException("no route");
          }
          report("try " + tries, map);
        };
    start(
        Callbacks.of(Controller.of(ConfigMap.class).selecting("chosen=yes"))
            .onAdded(everyThirdWorks)
            .onModified(everyThirdWorks)
            .onDeleted(everyThirdWorks)
            .build());
    create(labelled(configMap("a", "1")));
    awaitCalls("try 3 1");
    edit("a", "2");
    awaitCall("try 6 2");
    configMap("a").delete();
    awaitCalls("try 3 1", "try 6 2", "try 9 2");
  }

  @Test
  void aCorrectedObjectIsAddedAndItsStatusWakesNoCallback() {
    start(
        Callbacks.of(Controller.of(Gadget.class))
            .onAdded(
                (gadget, context) -> {
                  calls.add("added " + gadget.getSpec().text);
                  if (gadget.getSpec().text.equals("bad")) {
                    throw new TerminalException("Invalid", "spec.text is bad");
                  }
                  context.editStatus(edited -> edited.getStatus().note = "Reconciling");
                  context.flushStatus();
                  context.editStatus(edited -> edited.getStatus().note = "Ready");
                })
            .onModified((gadget, context) -> calls.add("modified " + gadget.getSpec().text))
            .build());
    create(Gadget.of("a", "bad"));
    awaitEvent("a", "spec.text is bad");
    setText("a", "good");
    eventually(() -> assertThat(gadget("a").get().getStatus().note).isEqualTo("Ready"));
    setText("a", "last");
    awaitCalls("added bad", "added good", "modified last");
  }

  @Test
  void aSlowCallbackHoldsUpOnlyItsOwnObjectOfAKindWithNoClass() {
    CountDownLatch release = new CountDownLatch(1);
    start(
        Callbacks.of(Controller.of(Query.of("patterns.example.com/v1", "Gadget")))
            .onAdded(
                (gadget, context) -> {
                  calls.add(gadget.getMetadata().getName());
                  if (gadget.getMetadata().getName().equals("slow")) {
                    release.await();
                  }
                })
            .onDeleted((gadget, context) -> calls.add("deleted"))
            .build());
    create(Gadget.of("slow", "x"));
    awaitCall("slow");
    gadget("slow").delete();
    create(Gadget.of("quick", "x"));
    awaitCalls("slow", "quick");

    release.countDown();
    awaitCalls("slow", "quick", "deleted");
  }

  @Test
  void changesFarBehindASlowCallbackComeAsOne() {
    CountDownLatch release = new CountDownLatch(1);
    start(
        Callbacks.of(Controller.of(ConfigMap.class).selecting("chosen=yes"))
            .onAdded(
                (map, context) -> {
                  report("added", map);
                  release.await();
                })
            .onModified((map, context) -> report("modified", map))
            .build());
    create(labelled(configMap("a", "0")));
    awaitCall("added 0");
    IntStream.rangeClosed(1, 105).forEach(i -> edit("a", "" + i));
    create(labelled(configMap("b", "last")));
    awaitCall("added last");
    calls.clear();

    release.countDown();
    awaitCalls(IntStream.rangeClosed(5, 105).mapToObj(i -> "modified " + i).toArray(String[]::new));
  }
}
