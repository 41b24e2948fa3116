package io.operatortoolkit.controller.internal;

import io.operatortoolkit.core.internal.ApiServer;
import io.operatortoolkit.core.internal.Meters;
import io.operatortoolkit.core.internal.ObjectRef;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An operator's watches. Controllers that ask for the same selection share one. */
public final class Caches {
  /** Called on a watch's thread, outside any store's lock. */
  public interface Listener {
    /** A store has taken a whole list. */
    void listed();

    /** A watch that had been failing works again. */
    void recovered();
  }

  private final ApiServer server;
  private final Problems problems;
  private final Duration silence;
  private final Listener listener;
  private final Map<Selection, Watcher> watchers = new ConcurrentHashMap<>();
  private final Map<Object, Indexer> indexers = new ConcurrentHashMap<>();
  private final List<Thread> threads = new ArrayList<>();

  public Caches(ApiServer server, Problems problems, Duration silence, Listener listener) {
    this.server = server;
    this.problems = problems;
    this.silence = silence;
    this.listener = listener;
  }

  /** A store for each of those namespaces, or one for all if there are none. Only before start. */
  public List<Store> stores(Selection selection, List<String> namespaces) {
    List<Store> stores = new ArrayList<>();
    for (String namespace : namespaces.isEmpty() ? List.of(Selection.ALL_NAMESPACES) : namespaces) {
      Watcher watcher = watchers.computeIfAbsent(selection.in(namespace), this::newSpare);
      if (stores.isEmpty()) {
        watcher.makeEssential();
      }
      stores.add(watcher.store());
    }
    return stores;
  }

  /** The one indexer of an index, however many controllers declare that. */
  public Indexer indexer(Object index, Function<RawObject, Collection<String>> function) {
    return indexers.computeIfAbsent(index, unused -> new Indexer(function));
  }

  private Watcher newSpare(Selection selection) {
    return new Watcher(
        server, new Store(selection, server.fieldManager()), problems, silence, listener);
  }

  /** Known once the store is synced. */
  public boolean isClusterScoped(Store store) {
    Watcher watcher = watchers.get(store.selection());
    return watcher != null && watcher.isClusterScoped();
  }

  /** Whether the store is for a second namespace of a kind that turned out to have none. */
  public boolean isIdle(Store store) {
    Watcher watcher = watchers.get(store.selection());
    return watcher != null && watcher.isIdle();
  }

  public synchronized void start(Meters meters) {
    CacheMetrics.register(meters, watchers.values());
    // Not daemons: a started operator keeps the JVM alive until it is closed.
    watchers.forEach(
        (selection, watcher) ->
            threads.add(
                Threads.start(
                    server.fieldManager() + "-watch-" + selection.type(), watcher, false)));
  }

  public synchronized void stop() {
    Threads.stop(threads);
  }

  /** Shows the reply to a write to every reader at once. */
  public void wrote(ObjectRef ref, RawObject reply) {
    storesOf(ref).forEach(store -> store.wrote(reply));
  }

  /** Hides an object that is known to be gone from every reader at once. */
  public void vanished(ObjectRef ref, String uid, String resourceVersion) {
    long version = CachedObject.versionOf(resourceVersion);
    storesOf(ref).forEach(store -> store.vanished(ref.key(), uid, version));
  }

  private Stream<Store> storesOf(ObjectRef ref) {
    return watchers.values().stream()
        .filter(watcher -> !watcher.isIdle())
        .map(Watcher::store)
        .filter(store -> store.selection().type().equals(ref.type()))
        .filter(store -> store.selection().covers(ref.key().namespace()));
  }

  /** What the watches are waiting for, a line each. */
  public Optional<String> problem() {
    String lines =
        watchers.values().stream()
            .flatMap(watcher -> watcher.problem().stream())
            .distinct()
            .sorted()
            .collect(Collectors.joining("\n"));
    return lines.isEmpty() ? Optional.empty() : Optional.of(lines);
  }
}
