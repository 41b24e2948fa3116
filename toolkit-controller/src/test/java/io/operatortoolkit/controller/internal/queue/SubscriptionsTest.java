package io.operatortoolkit.controller.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.controller.internal.cache.CachedObject;
import io.operatortoolkit.controller.internal.cache.ModelServer;
import io.operatortoolkit.controller.internal.cache.ModelServer.Step;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.internal.json.RawObject;
import io.operatortoolkit.core.internal.json.TypeId;
import io.operatortoolkit.core.internal.select.LabelMatcher;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Interleaves reconciles, their writes, other writers and a lagging watch, step by step. */
class SubscriptionsTest {
  private static final TypeId PRIMARY = new TypeId("example.com/v1", "Reader");

  private static final class World {
    final ModelServer server = new ModelServer();
    final Set<ObjectKey> woken = new HashSet<>();
    final Subscriptions subscriptions = new Subscriptions(PRIMARY, (key, cause) -> woken.add(key));

    World() {
      server.store.addListener(subscriptions::changed);
    }

    Topic anyTopic(Random random) {
      String namespace = ModelServer.pick(random, List.of("", "one", "two"));
      String colour = ModelServer.pick(random, List.of("red", "green"));
      return switch (random.nextInt(3)) {
        case 0 -> new Topic.One("", ModelServer.TYPE, ModelServer.pick(random, ModelServer.keys()));
        case 1 ->
            new Topic.Many(
                new Topic.Scope("", ModelServer.TYPE, namespace),
                LabelMatcher.parse("colour=" + colour));
        default -> new Topic.Filed(server.byColour, namespace, colour);
      };
    }

    /** The version of each object that a read of the topic returns. */
    Map<ObjectKey, Long> read(Topic topic) {
      Stream<CachedObject> objects;
      if (topic instanceof Topic.One one) {
        objects = Stream.ofNullable(server.store.get(one.key()));
      } else if (topic instanceof Topic.Many many) {
        objects =
            server.store.list(many.scope().namespace()).stream()
                .filter(o -> many.labels().matches(o::label));
      } else {
        Topic.Filed filed = (Topic.Filed) topic;
        objects = server.store.lookUp(filed.indexer(), filed.namespace(), filed.value()).stream();
      }
      return objects.collect(Collectors.toMap(CachedObject::key, CachedObject::version));
    }

    void acknowledge(ObjectKey writer, Step step) {
      server.reply(step);
      if (step.after() == null) {
        subscriptions.deleted(writer, "", step.before().uid());
      } else {
        subscriptions.wrote(writer, "", step.after().uid(), step.version());
      }
    }
  }

  private static final class Reader {
    final ObjectKey key;
    final Map<Topic, Map<ObjectKey, Long>> saw = new HashMap<>();

    /** The objects that the last run wrote, with the version of each write. */
    final Map<ObjectKey, Long> wrote = new HashMap<>();

    boolean running;
    Topic subscribedButNotRead;
    Step unanswered;

    Reader(int number) {
      key = new ObjectKey("readers", "r" + number);
    }

    void step(World world, Random random, boolean finishing) {
      if (subscribedButNotRead != null) {
        saw.putIfAbsent(subscribedButNotRead, world.read(subscribedButNotRead));
        subscribedButNotRead = null;
      } else if (unanswered != null) {
        world.acknowledge(key, unanswered);
        unanswered = null;
      } else if (!running) {
        if (!finishing && world.woken.remove(key)) {
          running = true;
          saw.clear();
          wrote.clear();
          world.subscriptions.begin(key);
        }
      } else if (finishing || random.nextInt(4) == 0) {
        running = false;
        world.subscriptions.end(key);
      } else if (random.nextInt(3) == 0) {
        unanswered = world.server.write(random);
        wrote.put(keyOf(unanswered), unanswered.version());
      } else {
        subscribedButNotRead = world.anyTopic(random);
        world.subscriptions.subscribe(key, subscribedButNotRead);
      }
    }
  }

  private static ObjectKey keyOf(Step step) {
    return (step.after() == null ? step.before() : step.after()).key();
  }

  @Property(tries = 3000, seed = "3")
  void aReaderThatIsNotWokenHasSeenEverythingButItsOwnLastWrites(@ForAll long seed) {
    Random random = new Random(seed);
    World world = new World();
    List<Reader> readers = IntStream.range(0, 3).mapToObj(Reader::new).toList();
    readers.forEach(reader -> world.woken.add(reader.key));

    for (int i = 10 + random.nextInt(60); i > 0; i--) {
      switch (random.nextInt(14)) {
        case 0 -> world.server.write(random);
        case 1, 2, 3 -> world.server.deliver();
        case 4 ->
            world.server.relist(
                random.nextBoolean(),
                () -> ModelServer.pick(random, readers).step(world, random, false));
        default -> ModelServer.pick(random, readers).step(world, random, false);
      }
    }
    for (Reader reader : readers) {
      while (reader.running) {
        reader.step(world, random, true);
      }
    }
    while (world.server.deliver()) {
      world.server.bookmark();
    }

    for (Reader reader : readers) {
      if (!world.woken.contains(reader.key)) {
        reader.saw.forEach(
            (topic, then) -> {
              Map<ObjectKey, Long> now = world.read(topic);
              for (ObjectKey key : ModelServer.keys()) {
                // What its own write put into a topic, or took out, a reader knows from the reply.
                Long own = reader.wrote.get(key);
                if (own == null || (now.containsKey(key) && now.get(key) > own)) {
                  assertThat(then.get(key)).as(key + " in " + topic).isEqualTo(now.get(key));
                }
              }
            });
      }
      world.subscriptions.begin(reader.key);
      world.subscriptions.end(reader.key);
    }
    assertThat(world.subscriptions.size())
        .as("what is remembered of readers that read nothing")
        .isZero();
  }

  @Test
  void aWriteUnderAnotherClusterNameHasNoEchoHere() {
    World world = new World();
    ObjectKey writer = new ObjectKey("readers", "writer");
    RawObject object = ModelServer.object(ModelServer.keys().get(0), "uid", 1, "red");
    world.subscriptions.begin(writer);
    world.subscriptions.wrote(writer, "alias", "uid", 1);
    world.subscriptions.subscribe(writer, new Topic.One("", ModelServer.TYPE, object.key()));
    world.subscriptions.end(writer);

    world.server.store.changed(object);

    assertThat(world.woken).containsExactly(writer);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theEchoOfAWriteWakesOtherReadersButNotItsWriter(boolean echoOutrunsReply) {
    World world = new World();
    ObjectKey writer = new ObjectKey("readers", "writer");
    ObjectKey other = new ObjectKey("readers", "other");
    Topic everything = new Topic.Many(new Topic.Scope("", ModelServer.TYPE, ""), LabelMatcher.ANY);
    RawObject object = ModelServer.object(ModelServer.keys().get(0), "uid", 1, "red");
    for (ObjectKey key : List.of(other, writer)) {
      world.subscriptions.begin(key);
      world.subscriptions.subscribe(key, everything);
    }
    world.subscriptions.end(other);

    if (echoOutrunsReply) {
      world.server.store.changed(object);
    }
    world.acknowledge(writer, new Step(null, object, 1));
    world.subscriptions.end(writer);
    if (!echoOutrunsReply) {
      world.server.store.changed(object);
    }
    assertThat(world.woken).containsExactly(other);

    world.server.store.changed(ModelServer.object(object.key(), "uid", 2, "green"));
    assertThat(world.woken).contains(writer);
  }
}
