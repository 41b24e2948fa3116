package io.operatortoolkit.controller.internal.cache;

import io.operatortoolkit.core.internal.api.ApiException;
import io.operatortoolkit.core.internal.api.ApiResource;
import io.operatortoolkit.core.internal.api.ObjectRef;
import io.operatortoolkit.core.internal.loop.Backoff;
import io.operatortoolkit.core.internal.loop.Watcher;
import io.operatortoolkit.core.internal.select.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The watches for one declared selection. There is one for each watched namespace, or a single one
 * if the kind has no namespaces, and none while an optional kind is not served. They come and go as
 * the namespaces and the kind do.
 *
 * <p>Readers take no lock. They see one whole {@link Shape}, so never a part of a change.
 */
final class WatchGroup {
  private static final Logger log = LoggerFactory.getLogger(WatchGroup.class);

  /** What discovery has said of the kind. */
  private enum Kind {
    UNKNOWN,
    ABSENT,
    NAMESPACED,
    CLUSTER_SCOPED
  }

  /**
   * The group at one moment.
   *
   * @param settled whether it is known which watches there must be
   * @param reflectors by namespace, which is empty for a watch of all
   */
  private record Shape(Kind kind, boolean settled, Map<String, Reflector> reflectors) {}

  private final Selection selection;
  private final boolean optional;
  private final WatchSetup setup;
  private final Sieve sieve;
  private final KindProbe probe;

  // These are filled before the start.
  final List<Indexer> indexers = new ArrayList<>();
  final List<Consumer<Change>> changeListeners = new ArrayList<>();
  final List<Store.Bystander> passedOverListeners = new ArrayList<>();
  final List<Runnable> servingListeners = new ArrayList<>();

  private volatile Shape shape = new Shape(Kind.UNKNOWN, false, Map.of());
  private boolean watching;
  private boolean wasSettled;
  private boolean stopped;

  WatchGroup(Selection selection, boolean optional, WatchSetup setup) {
    this.selection = selection;
    this.optional = optional;
    this.setup = setup;
    this.sieve = new Sieve(setup.holdings());
    this.probe = new KindProbe(this, setup);
  }

  Selection selection() {
    return selection;
  }

  Sieve sieve() {
    return sieve;
  }

  boolean isOptional() {
    return optional;
  }

  boolean isAbsent() {
    return shape.kind() == Kind.ABSENT;
  }

  /** Null unless the kind is known to be served. */
  @Nullable Boolean isNamespaced() {
    Kind kind = shape.kind();
    return (kind == Kind.UNKNOWN || kind == Kind.ABSENT) ? null : (kind == Kind.NAMESPACED);
  }

  /** The one watch that holds the objects of that namespace, or those that have none. */
  @Nullable Reflector holding(String namespace) {
    Map<String, Reflector> reflectors = shape.reflectors();
    return reflectors.getOrDefault(namespace, reflectors.get(Selection.ALL_NAMESPACES));
  }

  private boolean followsNamespaces() {
    return selection.scope().isEmpty() && shape.kind() != Kind.CLUSTER_SCOPED;
  }

  boolean hasChangingNamespaces() {
    return followsNamespaces() && setup.namespaces().isChanging();
  }

  /**
   * Whether reads across namespaces may leave out one that has not joined. In another cluster they
   * never do.
   */
  boolean mayLeaveOut() {
    return hasChangingNamespaces() && setup.cluster().isEmpty();
  }

  /**
   * Whether the operator is ready without this group, so that its trouble has to fail its readers.
   */
  boolean failsReaders() {
    return optional || !setup.cluster().isEmpty();
  }

  /** The namespaces that it has a watch for, where an empty one stands for all. */
  Set<String> namespaces() {
    Shape now = shape;
    if (!now.settled()) {
      throw notYet(selection, probe.problem());
    }
    return now.reflectors().keySet();
  }

  /** The server has begun or ceased to refuse one of the watches. */
  void readabilityChanged() {
    servingListeners.forEach(Runnable::run);
  }

  /** Whether the objects of that namespace are meant to be cached. Empty stands for any. */
  boolean covers(String namespace) {
    return selection.covers(namespace)
        && (namespace.isEmpty()
            || !followsNamespaces()
            || setup.namespaces().mayContain(namespace));
  }

  // Coming and going.

  synchronized void start() {
    watching = true;
    probe.start();
  }

  /** Takes discovery's word on the kind, which is null if it is not served. */
  void settle(@Nullable ApiResource resource) {
    Kind kind =
        resource == null
            ? Kind.ABSENT
            : resource.namespaced() ? Kind.NAMESPACED : Kind.CLUSTER_SCOPED;
    Kind was = reshape(unused -> kind);
    if (was != kind) {
      if (optional && (kind == Kind.ABSENT || was == Kind.ABSENT)) {
        log.info(
            "The optional kind {} in {} is {}",
            selection.type(),
            selection.type().apiVersion(),
            kind == Kind.ABSENT ? "not served" : "served now");
      }
      servingListeners.forEach(Runnable::run);
      setup.listener().listed();
      if (was == Kind.ABSENT) {
        setup.listener().recovered();
      }
    }
  }

  /** A CRD can come back with another scope. */
  void noteScope(ApiResource resource) {
    Boolean namespaced = isNamespaced();
    if (namespaced != null && namespaced != resource.namespaced()) {
      settle(resource);
    }
  }

  /** Discovery fails for this kind alone, as for an aggregated API that is installed and down. */
  void doubtAbsence() {
    if (reshape(kind -> kind == Kind.ABSENT ? Kind.UNKNOWN : kind) == Kind.ABSENT) {
      servingListeners.forEach(Runnable::run);
    }
  }

  void namespacesChanged() {
    reshape(UnaryOperator.identity());
  }

  void failed(Throwable error) {
    if (optional && error instanceof ApiException e && e.getCode() == 404) {
      probe.lookAgain();
    }
    setup.listener().failed(error);
  }

  /** Makes and drops watches to fit the kind and the namespaces. Returns the kind before. */
  private synchronized Kind reshape(UnaryOperator<Kind> change) {
    Shape old = shape;
    Kind kind = change.apply(old.kind());
    if (stopped) {
      return kind;
    }
    Set<String> wanted =
        switch (kind) {
          case UNKNOWN -> null;
          case ABSENT -> Set.of();
          case CLUSTER_SCOPED -> Set.of(Selection.ALL_NAMESPACES);
          case NAMESPACED ->
              selection.scope().isEmpty() ? setup.namespaces().names() : Set.of(selection.scope());
        };
    Map<String, Reflector> kept = kind == old.kind() ? old.reflectors() : Map.of();
    Map<String, Reflector> reflectors = new HashMap<>();
    for (String namespace : wanted == null ? Set.<String>of() : wanted) {
      Reflector reflector = kept.get(namespace);
      if (reflector == null) {
        reflector = new Reflector(this, newStore(namespace), setup, wasSettled);
        if (old.settled() && kind == old.kind() && setup.cluster().isEmpty()) {
          reflector.store().leaveOut();
        }
      }
      reflectors.put(namespace, reflector);
    }
    wasSettled |= wanted != null;
    shape = new Shape(kind, wanted != null, reflectors);
    old.reflectors()
        .forEach(
            (namespace, reflector) -> {
              if (!reflector.equals(reflectors.get(namespace))) {
                reflector.store().close(true);
                reflector.watcher().stop();
              }
            });
    if (watching) {
      reflectors.values().forEach(reflector -> reflector.watcher().start());
    }
    return old.kind();
  }

  private Store newStore(String namespace) {
    return new Store(
        selection.in(namespace),
        setup.server().fieldManager(),
        setup.cluster(),
        sieve,
        indexers,
        changeListeners,
        passedOverListeners);
  }

  synchronized void stop() {
    stopped = true;
    probe.stop();
    for (Reflector reflector : reflectors()) {
      reflector.store().close(false);
      reflector.watcher().stop();
    }
  }

  // Reading.

  Collection<Reflector> reflectors() {
    return shape.reflectors().values();
  }

  /** The watches that a read in that namespace concerns. Empty stands for all. */
  List<Reflector> in(String namespace) {
    return in(shape, namespace);
  }

  private static List<Reflector> in(Shape now, String namespace) {
    Reflector one = now.reflectors().get(Selection.ALL_NAMESPACES);
    one = one == null ? now.reflectors().get(namespace) : one;
    if (one != null) {
      return List.of(one);
    }
    return namespace.isEmpty()
        ? now.reflectors().values().stream().filter(each -> !each.store().isLeftOut()).toList()
        : List.of();
  }

  /**
   * The epoch up to which that namespace has been listed, or -1 if it has not been.
   *
   * @param namespace empty for all
   */
  long listedEpoch(String namespace) {
    Shape now = shape;
    // An optional kind that cannot be watched fails only the reconciles that use it.
    return isLacking(now, namespace) && !(optional && probe.problem().isPresent())
        ? -1
        : in(now, namespace).stream()
            .filter(each -> !(optional && each.watcher().isFailing()))
            .filter(each -> !(namespace.isEmpty() && each.isExcused()))
            .mapToLong(each -> each.store().listedEpoch())
            .min()
            .orElse(setup.holdings().epoch());
  }

  /** Whether a watch that the namespace needs has not been made yet. */
  private boolean isLacking(Shape now, String namespace) {
    return !now.settled()
        || (now.kind() != Kind.ABSENT
            && !namespace.isEmpty()
            && covers(namespace)
            && in(now, namespace).isEmpty());
  }

  /**
   * The stores to read, which all have been listed in that epoch or later.
   *
   * @throws NotYetException if one has not
   */
  List<Store> read(String namespace, long epoch) {
    Shape now = shape;
    if (isLacking(now, namespace) || (now.kind() != Kind.ABSENT && !covers(namespace))) {
      throw notYet(selection, probe.problem());
    }
    List<Reflector> concerned = in(now, namespace);
    List<Store> stores = new ArrayList<>(concerned.size());
    for (Reflector reflector : concerned) {
      Store store = reflector.store();
      if (store.listedEpoch() < (reflector.isExcused() ? 0 : epoch)) {
        Watcher watcher = reflector.watcher();
        throw notYet(store.selection(), watcher.isFailing() ? watcher.problem() : Optional.empty());
      }
      if (reflector.refusesReads() && !(namespace.isEmpty() && reflector.isExcused())) {
        throw notYet(store.selection(), reflector.watcher().problem());
      }
      stores.add(store);
    }
    return stores;
  }

  /** Whether the optional kind is served. It throws while that is not known. */
  boolean isServed() {
    Kind kind = shape.kind();
    if (kind == Kind.UNKNOWN) {
      throw notYet(selection, probe.problem());
    }
    return kind != Kind.ABSENT;
  }

  /** The trouble of a watch that readiness passes over has to show in the objects that need it. */
  private RuntimeException notYet(Selection what, Optional<String> failure) {
    String message =
        "The cache of " + what + ObjectRef.inCluster(setup.cluster()) + " has not synced yet";
    return failure.isPresent() && (failsReaders() || hasChangingNamespaces())
        ? new ApiException(message + ". " + failure.get(), 424, "CacheNotSynced")
        : new NotYetException(message);
  }

  /** Caches the objects of all replicas from now on, for a reader that asks about any of them. */
  void keepAll(String controller) {
    if (sieve.keepAll()) {
      log.info(
          "Caching all of {}, and not just this replica's share, since {} reads the others too",
          selection,
          controller);
      listAgain();
    }
  }

  void listAgain() {
    reflectors().forEach(reflector -> reflector.watcher().listAgain());
  }

  // Reporting.

  /** The age of its oldest watch, or how long it has been waiting for its kind. */
  Duration age() {
    return shape.kind() == Kind.UNKNOWN
        ? probe.age()
        : reflectors().stream()
            .filter(each -> !each.isExcused())
            .map(each -> each.watcher().age())
            .reduce(Duration.ZERO, Backoff::longer);
  }

  boolean isProbeFailing() {
    return probe.problem().isPresent();
  }

  /** Whether one of the {@link #obstacles} is an error. */
  boolean isFailing() {
    return (!optional && isProbeFailing())
        || reflectors().stream()
            .anyMatch(each -> each.watcher().isFailing() && each.obstacle().isPresent());
  }

  /** Whether a first attempt, at discovery or at a list, is still to come or under way. */
  boolean isStarting() {
    return (shape.kind() == Kind.UNKNOWN && probe.problem().isEmpty())
        || reflectors().stream()
            .anyMatch(each -> !each.store().isSynced() && !each.watcher().isFailing());
  }

  /** What keeps the operator from being ready. */
  Stream<String> obstacles() {
    Optional<String> discovery = probe.problem();
    return Stream.concat(
        shape.kind() != Kind.UNKNOWN || (optional && discovery.isPresent())
            ? Stream.empty()
            : Stream.of(discovery.orElse(probe + " is starting")),
        reflectors().stream().flatMap(each -> each.obstacle().stream()));
  }

  /** Why the group has no watch, if it has none for want of its kind. */
  Optional<String> whyNoWatch() {
    return switch (shape.kind()) {
      case UNKNOWN -> probe.problem().or(() -> Optional.of(probe + " is starting"));
      case ABSENT -> Optional.of("This optional kind is not served");
      default -> Optional.empty();
    };
  }
}
