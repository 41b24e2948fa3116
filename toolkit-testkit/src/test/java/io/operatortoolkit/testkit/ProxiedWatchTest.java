package io.operatortoolkit.testkit;

import static io.operatortoolkit.testkit.Fixtures.configMap;
import static io.operatortoolkit.testkit.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.testkit.Events.Transport;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith({ThreadLeakCheck.class, ControlPlaneExtension.class})
class ProxiedWatchTest {
  private final KubernetesClient admin;
  private final FaultProxy proxy;
  private final KubernetesClient client;
  private final ChosenRequests watches;
  private final String start;

  ProxiedWatchTest(TestNamespace namespace) {
    admin = namespace.client();
    proxy = namespace.newProxy();
    client = proxy.client(namespace.account("operator").grant("list,watch", "configmaps"));
    watches = proxy.on("watch", "configmaps");
    start = admin.configMaps().list().getMetadata().getResourceVersion();
  }

  private Events watch(Transport transport) {
    return new Events(client, transport, start);
  }

  private void create(String name) {
    admin.resource(configMap(name)).create();
  }

  @ParameterizedTest
  @EnumSource
  void eventsOfAnySizePassAndAClosedWatchEnds(Transport transport) {
    try (Events events = watch(transport)) {
      create("small");
      admin
          .resource(configMap("large").edit().addToData("k", "x".repeat(300_000)).build())
          .create();
      events.awaitExactly("ADDED small", "ADDED large");
      assertThat(proxy.openWatches()).hasSize(1);
    }
    eventually().until(() -> proxy.openWatches().isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void aFrozenWatchIsSilentWhileANewOneWorks(Transport transport) {
    try (Events old = watch(transport)) {
      Fault frozen = watches.freeze();
      try (Events fresh = watch(transport)) {
        create("a");
        fresh.awaitExactly("ADDED a");
      }
      frozen.awaitHit();
      assertThat(old.seen()).isEmpty();
      frozen.lift();
      old.awaitExactly("ADDED a");
    }
  }

  @ParameterizedTest
  @EnumSource
  void heldEventsOfOpenAndNewWatchesArriveInOrderWhenLifted(Transport transport) {
    try (Events old = watch(transport)) {
      Fault held = watches.holdEvents();
      try (Events fresh = watch(transport)) {
        create("a");
        create("b");
        held.awaitHits(4);
        assertThat(old.seen()).isEmpty();
        assertThat(fresh.seen()).isEmpty();
        held.lift();
        old.awaitExactly("ADDED a", "ADDED b");
        fresh.awaitExactly("ADDED a", "ADDED b");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void delayedEventsArriveNoSooner(Transport transport) {
    Duration lag = Duration.ofMillis(500);
    watches.delayEvents(lag);
    try (Events events = watch(transport)) {
      long before = System.nanoTime();
      create("a");
      events.awaitExactly("ADDED a");
      assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThanOrEqualTo(lag);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWatchCanEndWithAnErrorEvent(Transport transport) {
    watches.answerWithErrorEvent(410);
    try (Events events = watch(transport)) {
      events.awaitExactly("ERROR 410", "ended");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBrokenWatchEndsInsideItsFirstEvent(Transport transport) {
    Fault broken = watches.breakReply();
    try (Events events = watch(transport)) {
      create("a");
      events.awaitExactly("ended");
      assertThat(broken.hits()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void onlyChosenWatchesAreCut(Transport transport) {
    try (Events events = watch(transport)) {
      proxy.on("watch", "secrets").cut();
      create("a");
      events.awaitExactly("ADDED a");
      watches.cut();
      events.awaitExactly("ADDED a", "ended");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWatchCanBeRefusedWithAStatus(Transport transport) {
    watches.answer(410);
    assertThatThrownBy(() -> watch(transport)).hasStackTraceContaining("410");
    assertThat(proxy.requests()).map(ApiRequest::code).containsExactly(410);
  }

  @Test
  void anInformerRelistsAfterItsResumeIsRefused() {
    try (var informer = client.configMaps().inform()) {
      // After a watch that brought nothing, an informer would relist without trying to resume.
      create("old");
      eventually().until(() -> !informer.getStore().list().isEmpty());
      Fault away = watches.hold();
      watches.cut();
      admin.resource(configMap("old")).delete();
      create("new");
      Fault gone = watches.times(1).answerWithErrorEvent(410);
      Fault relist = proxy.on("list", "configmaps").times(1).hold();
      away.lift();

      relist.awaitHit().lift();

      assertThat(gone.hits()).isOne();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(informer.getStore().list())
                      .map(each -> each.getMetadata().getName())
                      .containsExactly("new"));
    }
  }
}
