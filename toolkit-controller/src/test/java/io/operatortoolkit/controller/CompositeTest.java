package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.operatortoolkit.core.FieldError;
import io.operatortoolkit.core.Query;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CompositeTest extends PatternBench {

  private static Controller<Gadget> example() {
    return Composite.of(Controller.of(Gadget.class).owns(ConfigMap.class))
        .defaulting(CompositeTest::fillIn)
        .validating(CompositeTest::mistakes)
        .operate(
            (gadget, context) -> {
              context.apply(configMap(gadget.name(), gadget.getSpec().text));
              return Result.done();
            });
  }

  static void fillIn(Gadget gadget) {
    if (gadget.getSpec().text == null) {
      gadget.getSpec().text = "hello";
    }
  }

  static List<FieldError> mistakes(Gadget gadget) {
    String text = gadget.getSpec().text;
    return text.isBlank()
        ? List.of(FieldError.invalid("spec.text", text, "must not be blank"))
        : List.of();
  }

  @Test
  void defaultsAreUsedButNeverStoredAndARestartWritesNothing() {
    Operator first = start(example());
    create(Gadget.of("a", null));
    awaitReady("a", "True", "Reconciled");
    assertThat(configMap("a").get().getData()).containsEntry("text", "hello");
    assertThat(gadget("a").get().getSpec().text).isNull();
    assertThat(gadget("a").get().getFinalizers()).isEmpty();
    assertThat(configMap("a").get().getOwnerReferenceFor(gadget("a").get())).isPresent();

    setText("a", "changed");
    awaitReady("a", "True", "Reconciled");
    assertThat(configMap("a").get().getData()).containsEntry("text", "changed");

    first.close();
    account.clearRequests();
    create(Gadget.of("b", "new"));
    Operator second = start(example());
    awaitReady("b", "True", "Reconciled");
    second.close();
    assertThat(account.writes()).isNotEmpty().allMatch(write -> write.name().equals("b"));
  }

  @Test
  void allMistakesAreOneTerminalErrorAndNothingRunsUntilTheyAreCorrected() {
    start(
        Composite.of(Controller.of(Gadget.class))
            .validating(CompositeTest::mistakes)
            .validating(
                gadget ->
                    gadget.getSpec().replicas == null
                        ? List.of(FieldError.required("spec.replicas"))
                        : List.of())
            .initialize((gadget, context) -> calls.add("initialize"))
            .operate((gadget, context) -> reconciled("operate")));
    create(Gadget.of("a", " "));

    assertThat(awaitReady("a", "False", "Invalid"))
        .isEqualTo(
            "spec.text: Invalid value: \" \": must not be blank; spec.replicas: Required value");
    assertThat(gadget("a").get().condition("Stalled")).isPresent();
    assertThat(calls).isEmpty();

    patch(gadget("a"), "{'spec':{'text':'x','replicas':1}}");
    awaitReady("a", "True", "Reconciled");
    assertThat(gadget("a").get().condition("Stalled")).isEmpty();
    assertThat(calls).containsExactly("initialize", "operate");
  }

  @Test
  void initializeRunsUntilItWorksAndThenNeverAgain() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Controller<Gadget> controller =
        Composite.of(Controller.of(Gadget.class))
            .initialize(
                (gadget, context) -> {
                  if (broken.get()) {
                    throw new IllegalStateException("not yet");
                  }
                  calls.add("initialize");
                  context.editStatus(edited -> edited.getStatus().note = "seed");
                })
            .operate(
                (gadget, context) ->
                    reconciled(gadget.getSpec().text + " " + gadget.getStatus().note));
    Operator first = start(controller);
    create(Gadget.of("a", "one"));
    assertThat(awaitReady("a", "False", "ReconcileFailed")).isEqualTo("not yet");

    broken.set(false);
    awaitReady("a", "True", "Reconciled");
    first.close();
    setText("a", "two");
    start(controller);
    awaitCalls("initialize", "one seed", "two seed");
  }

  @Test
  void aSchemaWithoutConditionsIsNamedInsteadOfInitializingForEver() {
    plane.installCrds(Gadget.crd("bare.example.com", "{type: object}"));
    start(
        Composite.of(Controller.of(Query.of("bare.example.com/v1", "Gadget")))
            .initialize((gadget, context) -> calls.add("initialize"))
            .operate((gadget, context) -> reconciled("operate")));
    create(
        new GenericKubernetesResourceBuilder()
            .withApiVersion("bare.example.com/v1")
            .withKind("Gadget")
            .withNewMetadata()
            .withName("a")
            .endMetadata()
            .build());

    awaitEvent("a", "add status.conditions to its CRD's schema");
    assertThat(calls).containsExactly("initialize");
  }

  @Test
  void theStatusIsUpdatedAfterAFailureToo() {
    start(
        Composite.of(Controller.of(Gadget.class))
            .updateStatus(
                (gadget, context) ->
                    context.editStatus(edited -> edited.getStatus().note = gadget.getSpec().text))
            .operate(
                (gadget, context) -> {
                  if (gadget.getSpec().text.equals("bad")) {
                    throw new IOException("no route");
                  }
                  return Result.done();
                }));
    create(Gadget.of("a", "bad"));
    assertThat(awaitReady("a", "False", "ReconcileFailed")).isEqualTo("no route");
    assertThat(gadget("a").get().getStatus().note).isEqualTo("bad");

    setText("a", "good");
    awaitReady("a", "True", "Reconciled");
    assertThat(gadget("a").get().getStatus().note).isEqualTo("good");
  }

  @Test
  void theFinalizerPrecedesTheFirstStepAndOutlastsTheCleanUpOfAnInvalidObject() {
    AtomicBoolean finished = new AtomicBoolean();
    start(
        Composite.of(Controller.of(Gadget.class))
            .defaulting(gadget -> gadget.getSpec().entry = "default")
            .validating(CompositeTest::mistakes)
            .initialize((gadget, context) -> calls.add("" + gadget("a").get().getFinalizers()))
            .finalizer(
                FINALIZER,
                (gadget, context) ->
                    finished.get()
                        ? Result.done()
                        : Result.waiting("Draining " + gadget.getSpec().entry).requeueAfter(OFTEN))
            .operate((gadget, context) -> Result.done()));
    create(Gadget.of("a", "x"));
    awaitCalls("[" + FINALIZER + "]");

    setText("a", "");
    gadget("a").delete();
    assertThat(awaitReady("a", "False", "Deleting")).isEqualTo("Draining default");
    finished.set(true);
    awaitGone(gadget("a"));
  }

  @Test
  void nothingRunsWhileSuspendedNotEvenTheCleanUp() {
    start(
        Composite.of(Controller.of(Gadget.class))
            .suspendedWhen(gadget -> gadget.getSpec().paused)
            .initialize((gadget, context) -> calls.add("initialize"))
            .finalizer(FINALIZER, (gadget, context) -> called("clean up"))
            .operate((gadget, context) -> reconciled("operate")));
    Gadget paused = Gadget.of("a", "x");
    paused.getSpec().paused = true;
    create(paused);
    awaitReady("a", "False", "Suspended");

    gadget("a").delete();
    assertThat(awaitReady("a", "False", "Suspended")).contains("deletion waits");
    assertThat(calls).isEmpty();

    patch(gadget("a"), "{'spec':{'paused':false}}");
    awaitGone(gadget("a"));
    assertThat(calls).containsExactly("clean up");
  }

  @Test
  void aFinalizerWithNothingToDoIsRefused() {
    Composite<Gadget> composite = Composite.of(Controller.of(Gadget.class)).finalizer(FINALIZER);
    assertThatThrownBy(() -> composite.operate((gadget, context) -> Result.done()))
        .hasMessageContaining("has nothing to do");
  }

  @Test
  void aFinalizerThatWouldIgnoreSuspensionIsRefused() {
    Reconciler<Gadget> nothing = (gadget, context) -> Result.done();
    Composite<Gadget> composite =
        Composite.of(Controller.of(Gadget.class).finalizer(FINALIZER, nothing));
    assertThatThrownBy(() -> composite.operate(nothing)).hasMessageContaining("not on its builder");
  }
}
