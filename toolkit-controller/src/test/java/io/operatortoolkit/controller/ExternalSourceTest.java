package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.Query;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ExternalSourceTest extends PatternBench {
  private final Map<String, String> releases = new ConcurrentHashMap<>();
  private final AtomicInteger polls = new AtomicInteger();
  private volatile boolean down;

  private Controller<Gadget> example(Duration period) {
    ExternalSource<String> versions = ExternalSource.polling("versions", period, c -> fetch());
    return versions
        .feeding(Controller.of(Gadget.class))
        .reconcile(
            (gadget, context) -> {
              String version = versions.get(context, gadget.getSpec().text).orElse("none");
              return rollOut(gadget, version);
            });
  }

  private Map<String, String> fetch() throws IOException {
    polls.incrementAndGet();
    if (down) {
      throw new IOException("no route");
    }
    return Map.copyOf(releases);
  }

  private Result rollOut(Gadget gadget, String version) {
    return called(gadget.name() + " " + version);
  }

  private void nextPolls() {
    int before = polls.get();
    eventually(() -> assertThat(polls).hasValueGreaterThan(before + 2));
  }

  @Test
  void aPolledChangeWakesOnlyItsReadersAndAFailedPollIsNotAnEmptyOne() {
    releases.putAll(Map.of("stable", "1", "beta", "2"));
    create(Gadget.of("a", "stable"));
    create(Gadget.of("b", "beta"));
    down = true;
    Controller<Gadget> controller = example(OFTEN);
    Operator first = start(controller);
    nextPolls();
    assertThat(calls).isEmpty();

    down = false;
    eventually(() -> assertThat(calls).containsOnly("a 1", "b 2"));
    // The first list and a retry may both wake an object. Nothing is left over after this change.
    releases.putAll(Map.of("stable", "1.1", "beta", "2.1"));
    eventually(() -> assertThat(calls).contains("a 1.1", "b 2.1"));
    nextPolls();
    calls.clear();
    down = true;
    nextPolls();
    down = false;
    nextPolls();
    releases.put("beta", "3");
    awaitCalls("b 3");
    releases.remove("stable");
    awaitCalls("b 3", "a none");

    first.close();
    calls.clear();
    releases.put("beta", "4");
    start(controller);
    eventually(() -> assertThat(calls).containsOnly("a none", "b 4"));
  }

  @Test
  void pushedValuesDriveAHandlerThatIsRetried() {
    AtomicBoolean broken = new AtomicBoolean(true);
    ExternalSource<String> flags = ExternalSource.pushed("flags");
    flags.sink().put("early", "1");
    start(
        flags.driving(
            Controller.of(ConfigMap.class).selecting("operatortoolkit.io/managed-by=patterns"),
            (id, value, cluster) -> {
              if (broken.getAndSet(false)) {
                throw new IOException("no route");
              }
              if (value.isPresent()) {
                ConfigMap map = configMap(id, value.get());
                map.getMetadata().setNamespace(namespace.name());
                cluster.apply(map);
              } else {
                cluster
                    .get(Query.of(ConfigMap.class).in(namespace.name()).named(id))
                    .ifPresent(cluster::delete);
              }
              calls.add(id + " " + value.orElse("removed"));
            }));
    awaitCalls("early 1");
    assertThat(configMap("early").get().getData()).containsEntry("text", "1");

    flags.sink().put("early", "1");
    flags.sink().remove("never-there");
    flags.sink().put("late", "2");
    awaitCalls("early 1", "late 2");
    flags.sink().remove("early");
    awaitCalls("early 1", "late 2", "early removed");
    assertThat(configMap("early").get()).isNull();
  }

  @Test
  void aBrokenWatchListsAgainAndOnlyTheDifferenceIsHandled() {
    releases.putAll(Map.of("kept", "1", "lost", "1"));
    BlockingQueue<String> events = new LinkedBlockingQueue<>();
    ExternalSource<String> source =
        ExternalSource.watching(
            "releases",
            (sink, cluster) -> {
              sink.replaceAll(fetch());
              for (String id = events.take(); !id.isEmpty(); id = events.take()) {
                sink.put(id, releases.get(id));
              }
              throw new IOException("connection reset");
            });
    start(
        source.driving(
            Controller.of(Gadget.class),
            (id, value, cluster) -> calls.add(id + " " + value.orElse("removed"))));
    eventually(() -> assertThat(calls).containsExactlyInAnyOrder("kept 1", "lost 1"));
    calls.clear();

    releases.put("new", "1");
    events.add("new");
    awaitCalls("new 1");
    releases.remove("lost");
    events.add("");
    awaitCalls("new 1", "lost removed");
  }

  @Test
  void anyControllerCanBeWokenByKey() {
    create(Gadget.of("a", "x"));
    Controller<Gadget> controller =
        Controller.of(Gadget.class).reconcile((gadget, context) -> called(context.cause()));
    Operator operator = start(controller);
    awaitCalls("start");
    operator.wake(controller, new ObjectKey(namespace.name(), "a"), "a webhook arrived");
    awaitCalls("start", "a webhook arrived");
  }

  @Test
  void aSourceServesTheOneControllerThatItFeeds() {
    ExternalSource<String> source = ExternalSource.pushed("flags");
    source.feeding(Controller.of(ConfigMap.class));
    assertThatThrownBy(() -> source.feeding(Controller.of(Gadget.class)))
        .hasMessageContaining("has a controller already");

    start(
        Controller.of(Gadget.class)
            .reconcile((gadget, context) -> called("" + source.all(context))));
    create(Gadget.of("a", "x"));
    awaitEvent("a", "reads the source flags, which does not feed it");
  }
}
