package io.operatortoolkit.controller.internal.queue;

import io.operatortoolkit.controller.internal.cache.CachedObject;
import io.operatortoolkit.controller.internal.cache.Change;
import io.operatortoolkit.controller.internal.cache.Store;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.internal.json.RawObject;
import io.operatortoolkit.core.internal.json.TypeId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a controller's keys to wake when an object changes.
 *
 * <p>No wake-up is lost: a reconcile subscribes before it reads, and a store announces a change
 * after it is visible. So a read either sees the change, or is subscribed when it is announced. The
 * topics of a run stand until the next run has ended.
 *
 * <p>A key is not woken by the echo of its own write, which is known by cluster, UID and version.
 * An echo can outrun the write's reply, so what arrives during a run is judged when the run ends.
 * Someone else's write has a version, and so an event, of its own.
 */
public final class Subscriptions {
  /** A run that hears more than this is simply woken, whoever wrote. */
  private static final int MAX_HEARD = 4096;

  private static final long[] NO_ECHOES = {};

  /** The subscribers of a topic. They all refer to this one instance of it. */
  private static final class Audience {
    final Topic topic;

    /** Most topics are a child with one subscriber, which is not worth a hash table. */
    Set<ObjectKey> keys;

    Audience(Topic topic, ObjectKey first) {
      this.topic = topic;
      this.keys = Set.of(first);
    }

    void add(ObjectKey key) {
      if (!keys.contains(key)) {
        keys = keys instanceof HashSet ? keys : new HashSet<>(keys);
        keys.add(key);
      }
    }

    /** Says whether that was the last. */
    boolean remove(ObjectKey key) {
      return keys.size() == 1 ? keys.contains(key) : keys.remove(key) && keys.isEmpty();
    }
  }

  private static final class Subscriber {
    List<Topic> topics = List.of();
    long[] echoes = NO_ECHOES;
    @Nullable Run run;
  }

  private static final class Run {
    final Set<Topic> topics = new HashSet<>();
    final Set<Long> echoes = new HashSet<>();

    /** The changes that arrived during the run, by their echo. No object is kept. */
    final Map<Long, Cause> heard = new LinkedHashMap<>();
  }

  private final TypeId primaryType;
  private final BiConsumer<ObjectKey, Cause> wake;
  private final Map<ObjectKey, Subscriber> subscribers = new HashMap<>();
  private final Map<Topic, Audience> audiences = new HashMap<>();
  private final Map<Topic.Scope, Set<Topic.Many>> lists = new HashMap<>();

  /** {@code wake} runs under this object's lock. */
  public Subscriptions(TypeId primaryType, BiConsumer<ObjectKey, Cause> wake) {
    this.primaryType = primaryType;
    this.wake = wake;
  }

  public synchronized void begin(ObjectKey key) {
    subscribers.computeIfAbsent(key, unused -> new Subscriber()).run = new Run();
  }

  /** Call this before the read. Outside a run it does nothing. */
  public synchronized void subscribe(ObjectKey key, Topic topic) {
    Run run = runOf(key);
    if (run == null) {
      return;
    }
    Audience audience = audiences.computeIfAbsent(topic, t -> new Audience(t, key));
    audience.add(key);
    run.topics.add(audience.topic);
    if (audience.topic instanceof Topic.Many many) {
      lists.computeIfAbsent(many.scope(), unused -> new HashSet<>()).add(many);
    }
  }

  /** The key's run made this version of an object. */
  public synchronized void wrote(ObjectKey key, String cluster, String uid, long version) {
    Run run = runOf(key);
    if (run != null && version != RawObject.UNORDERED) {
      run.echoes.add(echo(cluster, uid, version));
    }
  }

  /** The key's run deleted this object for good. */
  public void deleted(ObjectKey key, String cluster, String uid) {
    wrote(key, cluster, uid, 0);
  }

  /** The key has no object, so nothing that its run has read so far is of interest. */
  public synchronized void discard(ObjectKey key) {
    Run run = runOf(key);
    if (run != null) {
      run.topics.forEach(topic -> unsubscribe(key, topic));
      run.topics.clear();
      run.echoes.clear();
    }
  }

  public synchronized void end(ObjectKey key) {
    Subscriber subscriber = subscribers.get(key);
    Run run = runOf(key);
    if (subscriber == null || run == null) {
      return;
    }
    subscriber.run = null;
    run.heard.forEach(
        (echo, cause) -> {
          if (!run.echoes.contains(echo)) {
            wakeUnlessEcho(key, subscriber, echo, cause);
          }
        });
    subscriber.topics.stream()
        .filter(topic -> !run.topics.contains(topic))
        .forEach(topic -> unsubscribe(key, topic));
    subscriber.topics = List.copyOf(run.topics);
    subscriber.echoes = run.echoes.stream().mapToLong(Long::longValue).sorted().toArray();
    if (run.topics.isEmpty() && run.echoes.isEmpty()) {
      subscribers.remove(key);
    }
  }

  /** Wakes the keys that read the object. Its own key is left to {@link #changedItself}. */
  public synchronized void changed(Change change) {
    Set<ObjectKey> keys =
        new HashSet<>(audience(new Topic.One(change.cluster(), change.type(), change.key())));
    for (CachedObject object : Arrays.asList(change.before(), change.after())) {
      if (object != null) {
        collect(change, object, object.key().namespace(), keys);
        collect(change, object, "", keys);
        keys.addAll(
            audience(new Topic.Children(change.cluster(), change.type(), object.controllerUid())));
      }
    }
    if (change.cluster().isEmpty() && change.type().equals(primaryType)) {
      keys.remove(change.key());
    }
    keys.forEach(key -> tell(key, subscribers.get(key), change));
  }

  /** Wakes the keys that read something which has no echoes, such as an external source. */
  public synchronized void changed(Topic topic, Cause cause) {
    audience(topic).forEach(key -> wake.accept(key, cause));
  }

  /** Wakes the keys that read an object of that kind which only another replica caches. */
  public Store.Bystander bystanderOf(String cluster, TypeId type) {
    return new Store.Bystander() {
      @Override
      public void changed(ObjectKey key) {
        wakeReaders(new Topic.One(cluster, type, key));
      }

      @Override
      public void listed(Predicate<ObjectKey> keys) {
        synchronized (Subscriptions.this) {
          for (Topic topic : audiences.keySet()) {
            if (topic instanceof Topic.One one
                && one.type().equals(type)
                && one.cluster().equals(cluster)
                && keys.test(one.key())) {
              wakeReaders(one);
            }
          }
        }
      }
    };
  }

  private synchronized void wakeReaders(Topic.One object) {
    audience(object)
        .forEach(
            key -> wake.accept(key, Cause.of(object.type() + " " + object.key() + " changed")));
  }

  /** Wakes the key of an object that the controller reconciles. */
  public synchronized void changedItself(Change change) {
    tell(change.key(), subscribers.get(change.key()), change);
  }

  /**
   * For after a list. If etcd was restored, someone else may write a version that once was ours.
   */
  public synchronized void forgetEchoes() {
    subscribers.values().forEach(subscriber -> subscriber.echoes = NO_ECHOES);
  }

  /** What the key's last finished run has read. */
  public synchronized List<Topic> topicsOf(ObjectKey key) {
    Subscriber subscriber = subscribers.get(key);
    return subscriber == null ? List.of() : subscriber.topics;
  }

  /** How many keys and topics are remembered. */
  synchronized int size() {
    return subscribers.size() + audiences.size() + lists.size();
  }

  private void collect(Change change, CachedObject object, String namespace, Set<ObjectKey> keys) {
    for (Topic.Many list :
        lists.getOrDefault(new Topic.Scope(change.cluster(), change.type(), namespace), Set.of())) {
      if (list.labels().matches(object::label)) {
        keys.addAll(audience(list));
      }
    }
    object
        .indexed()
        .forEach(
            (indexer, values) ->
                values.forEach(
                    value -> keys.addAll(audience(new Topic.Filed(indexer, namespace, value)))));
  }

  private void tell(ObjectKey key, @Nullable Subscriber subscriber, Change change) {
    if (subscriber == null || change.source() != Change.Source.WATCH) {
      wake.accept(key, Cause.of(change));
    } else if (subscriber.run != null && subscriber.run.heard.size() < MAX_HEARD) {
      subscriber.run.heard.putIfAbsent(echo(change), Cause.of(change));
    } else {
      wakeUnlessEcho(key, subscriber, echo(change), Cause.of(change));
    }
  }

  private void wakeUnlessEcho(ObjectKey key, Subscriber subscriber, long echo, Cause cause) {
    if (Arrays.binarySearch(subscriber.echoes, echo) < 0) {
      wake.accept(key, cause);
    }
  }

  private void unsubscribe(ObjectKey key, Topic topic) {
    Audience audience = audiences.get(topic);
    if (audience != null && audience.remove(key)) {
      audiences.remove(topic);
      if (topic instanceof Topic.Many many) {
        lists.computeIfPresent(
            many.scope(), (unused, set) -> set.remove(many) && set.isEmpty() ? null : set);
      }
    }
  }

  private Set<ObjectKey> audience(Topic topic) {
    Audience audience = audiences.get(topic);
    return audience == null ? Set.of() : audience.keys;
  }

  private @Nullable Run runOf(ObjectKey key) {
    Subscriber subscriber = subscribers.get(key);
    return subscriber == null ? null : subscriber.run;
  }

  private static long echo(Change change) {
    long version = change.after() == null ? 0 : change.object().version();
    return echo(change.cluster(), change.object().uid(), version);
  }

  /**
   * A write shows at once only in the caches of the cluster name that it was made under. Under a
   * second name of that cluster, or in a clone of it, the same UID and version are news.
   */
  private static long echo(String cluster, String uid, long version) {
    return ((long) (uid.hashCode() + cluster.hashCode()) << Integer.SIZE) ^ version;
  }
}
