package io.operatortoolkit.controller.internal.cache;

import io.operatortoolkit.core.internal.api.ApiException;
import io.operatortoolkit.core.internal.api.ApiResource;
import io.operatortoolkit.core.internal.json.RawObject;
import io.operatortoolkit.core.internal.loop.Watcher;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link Store} equal to what the server has, by feeding it from a {@link Watcher}. */
final class Reflector implements Watcher.Sink {
  private final WatchGroup group;
  private final Store store;
  private final Watcher watcher;
  private final Caches.Listener listener;

  /** Whether it was made for a namespace or a kind that came after the start. */
  private final boolean late;

  private volatile boolean forbidden;
  private boolean excuseTold;
  private boolean refusalTold;

  Reflector(WatchGroup group, Store store, WatchSetup setup, boolean late) {
    this.group = group;
    this.store = store;
    this.listener = setup.listener();
    this.late = late;
    this.watcher = setup.watcher(store.selection(), this);
  }

  Store store() {
    return store;
  }

  Watcher watcher() {
    return watcher;
  }

  /** Whether its namespace has no Role for us yet, or no longer. That holds up nothing else. */
  boolean isExcused() {
    return forbidden && group.mayLeaveOut();
  }

  /** Whether a read fails, because the server refuses this watch and the store may be stale. */
  boolean refusesReads() {
    return group.failsReaders() && forbidden && watcher.isFailing();
  }

  /** Why this watch keeps the operator from being ready, if it does. */
  Optional<String> obstacle() {
    boolean excused = watcher.isFailing() ? isExcused() || group.isOptional() : late;
    return excused ? Optional.empty() : watcher.problem();
  }

  @Override
  public void served(ApiResource resource) {
    group.noteScope(resource);
  }

  @Override
  public String replace(Function<Consumer<RawObject>, String> list) {
    Store.Listing listing = store.beginList();
    String version = list.apply(listing::add);
    listing.finish(version);
    listener.listed();
    return version;
  }

  @Override
  public void changed(RawObject object) {
    store.changed(object);
  }

  @Override
  public void removed(RawObject object) {
    store.removed(object);
  }

  @Override
  public void reached(String resourceVersion) {
    store.reached(resourceVersion);
  }

  @Override
  public @Nullable String commonCause(ApiException error) {
    forbidden = error.getCode() == 403;
    return forbidden && group.hasChangingNamespaces()
        ? "namespace " + store.selection().scope()
        : error.getCode() == 404 ? store.selection().type().toString() : null;
  }

  @Override
  public void failed(Throwable error) {
    if (isExcused()) {
      store.leaveOut();
    } else if (group.failsReaders()) {
      store.noteRefusal();
    }
    boolean passedOver = watcher.isFailing() && (isExcused() || group.failsReaders());
    if (passedOver && !excuseTold) {
      // Others may have been waiting for this store, and need not any more.
      listener.listed();
    }
    excuseTold = passedOver;
    tellReaders();
    group.failed(error);
  }

  @Override
  public void recovered() {
    forbidden = false;
    excuseTold = false;
    listener.recovered();
    tellReaders();
  }

  /**
   * Wakes the readers whenever a refusal begins or ends, whatever errors come before or after it. A
   * reader may have caught the refusal and gone on, so a retry cannot be relied on.
   */
  private void tellReaders() {
    boolean refused = refusesReads();
    if (refused != refusalTold) {
      refusalTold = refused;
      group.readabilityChanged();
    }
  }
}
