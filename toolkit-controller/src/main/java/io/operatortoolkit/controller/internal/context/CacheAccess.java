package io.operatortoolkit.controller.internal.context;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.internal.cache.CachedObject;
import io.operatortoolkit.controller.internal.cache.DeclaredCaches;
import io.operatortoolkit.controller.internal.cache.IndexSpec;
import io.operatortoolkit.controller.internal.cache.Indexer;
import io.operatortoolkit.controller.internal.cache.Store;
import io.operatortoolkit.controller.internal.observe.SecretsSeen;
import io.operatortoolkit.controller.internal.queue.Topic;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.core.internal.api.ApiServer;
import io.operatortoolkit.core.internal.api.ObjectRef;
import io.operatortoolkit.core.internal.json.RawObject;
import io.operatortoolkit.core.internal.json.TypeId;
import io.operatortoolkit.core.internal.select.Selection;
import io.operatortoolkit.core.internal.write.ObjectCache;
import io.operatortoolkit.core.internal.write.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One context's use of one cluster's caches. It reads from them, subscribes the key to what it
 * reads, and shows the context's writes to them at once.
 */
final class CacheAccess implements ObjectCache {
  private final ContextParts<?> parts;
  private final RunInfo info;
  private final SecretsSeen secrets;
  private final DeclaredCaches view;
  private final ApiServer server;
  private final AtomicBoolean closed;

  CacheAccess(ContextParts<?> parts, RunInfo info, SecretsSeen secrets) {
    this(parts, info, secrets, parts.host().caches().home(), new AtomicBoolean());
  }

  private CacheAccess(
      ContextParts<?> parts,
      RunInfo info,
      SecretsSeen secrets,
      DeclaredCaches view,
      AtomicBoolean closed) {
    this.parts = parts;
    this.info = info;
    this.secrets = secrets;
    this.view = view;
    this.server = view.server();
    this.closed = closed;
  }

  /** The same context's use of another cluster. */
  CacheAccess in(DeclaredCaches otherCluster) {
    return new CacheAccess(parts, info, secrets, otherCluster, closed);
  }

  /** The caches must have been listed since this replica gained the key. */
  private long epoch() {
    return parts.host().caches().epochOf(info.key());
  }

  <R extends HasMetadata> Optional<R> read(Query<R> query) {
    Selection wanted = settle(query, "reads");
    if (isAbsent(wanted.type())) {
      return Optional.empty();
    }
    ObjectKey key = wanted.key(isNamespaced(wanted.type()));
    reading(wanted);
    Function<Store, List<CachedObject>> read = store -> Stream.ofNullable(store.get(key)).toList();
    List<Store> stores = view.share(wanted, epoch());
    List<R> found = select(stores, wanted, query, read);
    if (stores.stream().anyMatch(store -> store.hasPassedOver(key))) {
      found = select(view.whole(wanted, epoch()), wanted, query, read);
    } else if (found.isEmpty() && view.caches().setup().holdings().isShared()) {
      // It may have moved into this replica's share between the two looks.
      found = select(stores, wanted, query, read);
    }
    return found.stream().findFirst();
  }

  <R extends HasMetadata> List<R> list(Query<R> query) {
    Selection wanted = settle(query, "lists");
    reading(wanted);
    return select(view.whole(wanted, epoch()), wanted, query, store -> store.list(wanted.scope()));
  }

  /** The objects that the one with this UID controls. */
  <R extends HasMetadata> List<R> controlledBy(String uid, Query<R> query) {
    Selection wanted = settle(query, "lists");
    subscribe(new Topic.Children(view.cluster(), wanted.type(), uid));
    List<Store> stores = view.children(wanted, epoch());
    return select(stores, wanted, query, store -> store.controlledBy(uid, wanted.scope()));
  }

  /** Whether the kind is served, or null unless the controller has declared it as optional. */
  @Nullable Boolean serves(TypeId type) {
    subscribeIfOptional(type);
    return view.isServed(type);
  }

  private boolean isAbsent(TypeId type) {
    return Boolean.FALSE.equals(view.isServed(type));
  }

  private void subscribeIfOptional(TypeId type) {
    if (view.isOptional(type)) {
      subscribe(new Topic.Served(type));
    }
  }

  /** Decodes those of the candidates in each store that the selection matches. */
  private <R extends HasMetadata> List<R> select(
      List<Store> stores,
      Selection wanted,
      Query<R> query,
      Function<Store, List<CachedObject>> candidates) {
    Function<Store, List<CachedObject>> matching =
        store -> {
          boolean fieldsMatch = store.selection().fields().implies(wanted.fields());
          return candidates.apply(store).stream()
              .filter(object -> wanted.name() == null || wanted.name().equals(object.key().name()))
              .filter(object -> wanted.labels().matches(object::label))
              .filter(object -> fieldsMatch || wanted.fields().matches(object.tree()))
              .toList();
        };
    List<R> decoded = new ArrayList<>();
    DeclaredCaches.list(stores, matching).forEach(object -> decoded.add(decode(object, query)));
    return decoded;
  }

  <R extends HasMetadata> List<R> lookUp(IndexSpec<R> index, Collection<String> values) {
    Indexer indexer = view.indexer(index);
    Selection wanted = settle(index.query(), "lists");
    subscribe(indexer, wanted, values);
    List<Store> stores = view.whole(wanted, epoch());
    Function<Store, List<CachedObject>> filed =
        store ->
            values.stream()
                .flatMap(value -> store.lookUp(indexer, wanted.scope(), value).stream())
                .toList();
    List<R> objects = new ArrayList<>();
    for (CachedObject object : DeclaredCaches.list(stores, filed)) {
      R typed = decode(object, index.query());
      if (object.isIndexedBy(indexer) || isFiledUnder(values, index, typed)) {
        objects.add(typed);
      }
    }
    return objects;
  }

  <R extends HasMetadata> List<R> lookUpLive(IndexSpec<R> index, Collection<String> values) {
    Indexer indexer = view.indexer(index);
    Selection wanted = settle(index.query());
    subscribe(indexer, wanted, values);
    List<R> objects = new ArrayList<>();
    Consumer<RawObject> keepIfFiled =
        object -> {
          // The user's code gets to see only a match, or the error of its own index function.
          boolean shown = true;
          try {
            R typed = server.codec().decode(object, index.query().javaType());
            shown = isFiledUnder(values, index, typed) && objects.add(typed);
          } finally {
            if (shown) {
              secrets.add(wanted.type(), object);
            }
          }
        };
    for (Selection part : inWatchedNamespaces(wanted)) {
      server.list(part, keepIfFiled);
    }
    return objects;
  }

  /**
   * To a cache, "all namespaces" means the watched ones. A live read that confirms it must agree.
   */
  private List<Selection> inWatchedNamespaces(Selection wanted) {
    if (!wanted.scope().isEmpty() || !isNamespaced(wanted.type())) {
      return List.of(wanted);
    }
    List<String> scopes = view.namespacesOf(wanted);
    return scopes.contains("") ? List.of(wanted) : scopes.stream().map(wanted::in).toList();
  }

  private static <R extends HasMetadata> boolean isFiledUnder(
      Collection<String> values, IndexSpec<R> index, R object) {
    try {
      return !Collections.disjoint(index.valuesOf(object), values);
    } catch (RuntimeException e) {
      throw new TerminalException(
          "Unindexable",
          "The index function fails on %s %s: %s"
              .formatted(object.getKind(), ObjectKey.of(object), e),
          e);
    }
  }

  <R extends HasMetadata> R decode(CachedObject object, Query<R> query) {
    TypeId type = Selection.of(query).type();
    if (type.isSecret()) {
      secrets.add(type, new RawObject(object.tree()));
    }
    return server.codec().decode(object.json(), query.javaType());
  }

  /** Decides the query's namespace, and requires that the controller has declared it. */
  private Selection settle(Query<?> query, String verb) {
    Selection settled = settle(query);
    view.require(query, settled, verb);
    return settled;
  }

  private Selection settle(Query<?> query) {
    Selection selection = Selection.of(query);
    subscribeIfOptional(selection.type());
    return selection.settled(isNamespaced(selection.type()), info.key().namespace());
  }

  boolean isNamespaced(TypeId type) {
    return view.isNamespaced(type);
  }

  private void subscribe(Indexer indexer, Selection wanted, Collection<String> values) {
    values.forEach(value -> subscribe(new Topic.Filed(indexer, wanted.scope(), value)));
    if (!values.isEmpty()) {
      subscribe(new Topic.Filed(indexer, wanted.scope(), Indexer.UNKNOWN));
    }
  }

  void subscribe(Topic topic) {
    requireOpen();
    if (info.isTurn()) {
      parts.subscriptions().subscribe(info.key(), topic);
    }
  }

  @Override
  public void reading(Selection selection) {
    if (selection.name() == null
        || (selection.scope().isEmpty() && isNamespaced(selection.type()))) {
      // A change to any of them must wake the key, whichever replica has that object.
      view.keepAll(selection);
      var scope = new Topic.Scope(view.cluster(), selection.type(), selection.scope());
      subscribe(new Topic.Many(scope, selection.labels()));
    } else {
      var key = new ObjectKey(selection.scope(), selection.name());
      subscribe(new Topic.One(view.cluster(), selection.type(), key));
    }
  }

  @Override
  public boolean applying(ObjectRef ref, HasMetadata wanted) {
    view.require(Query.sameAs(wanted), ref.selection().onlyMetadata(), "applies");
    subscribeIfOptional(ref.type());
    subscribe(Topic.One.of(ref));
    return view.covers(ref.selection());
  }

  @Override
  public @Nullable RawObject get(ObjectRef ref) {
    List<Store> stores = view.share(ref.selection(), epoch());
    CachedObject cached = DeclaredCaches.newest(stores, ref.key());
    if (cached == null && stores.stream().anyMatch(store -> store.hasPassedOver(ref.key()))) {
      return server.get(ref);
    }
    return cached == null ? null : cached.raw();
  }

  @Override
  public @Nullable RawObject recall(ObjectRef ref, HasMetadata seen) {
    subscribe(Topic.One.of(ref));
    Selection whole = ref.selection();
    CachedObject cached =
        view.peek(
            !view.covers(whole) && isOnlyMetadata(seen) ? whole.onlyMetadata() : whole, ref.key());
    return cached != null
            && cached.uid().equals(seen.getMetadata().getUid())
            && cached.version()
                >= RawObject.versionOf(String.valueOf(seen.getMetadata().getResourceVersion()))
        ? cached.raw()
        : null;
  }

  private boolean isOnlyMetadata(HasMetadata object) {
    RawObject encoded = new RawObject(server.codec().encode(object));
    return encoded.equals(encoded.onlyMetadata());
  }

  @Override
  public void wrote(Write write) {
    RawObject reply = write.after();
    view.caches().wrote(write.ref(), reply);
    if (write.changed() && info.isTurn()) {
      parts
          .subscriptions()
          .wrote(
              info.key(),
              view.cluster(),
              reply.uid(),
              RawObject.versionOf(reply.resourceVersion()));
    }
  }

  @Override
  public void vanished(ObjectRef ref, String uid, String resourceVersion, boolean byUs) {
    view.caches().vanished(ref, uid, resourceVersion);
    if (byUs && info.isTurn()) {
      parts.subscriptions().deleted(info.key(), view.cluster(), uid);
    }
  }

  void close() {
    closed.set(true);
  }

  void requireOpen() {
    if (closed.get()) {
      throw new IllegalStateException(
          "The reconcile of " + info.key() + " has returned, so its context can no longer be used");
    }
  }
}
