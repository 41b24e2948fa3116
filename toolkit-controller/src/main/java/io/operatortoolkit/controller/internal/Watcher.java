package io.operatortoolkit.controller.internal;

import io.operatortoolkit.core.internal.ApiException;
import io.operatortoolkit.core.internal.ApiResource;
import io.operatortoolkit.core.internal.ApiServer;
import io.operatortoolkit.core.internal.Text;
import io.operatortoolkit.core.internal.WatchStream;
import io.operatortoolkit.core.internal.WatchStream.WatchEvent;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one {@link Store} current: lists, then watches from the list's version. No error ends it,
 * only an interrupt.
 */
final class Watcher implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(Watcher.class);

  /** The cap is how long the operator may take to notice that the server is back. */
  private static final Backoff RETRY = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(4));

  /** The server can refuse a watch with an ERROR event after HTTP 200, so that proves nothing. */
  private static final Duration PROBATION = Duration.ofMillis(200);

  private static final int QUIET_FAILURES = 2;

  private final ApiServer server;
  private final Store store;
  private final Problems problems;
  private final Duration silence;
  private final Caches.Listener listener;

  /** A spare is for a second or later namespace, and is idle if the kind has no namespaces. */
  private volatile boolean spare = true;

  private volatile boolean clusterScoped;
  private volatile boolean established;
  private volatile long heardAt = System.nanoTime();
  private @Nullable String version;
  private boolean expired;
  private int failures;

  Watcher(
      ApiServer server,
      Store store,
      Problems problems,
      Duration silence,
      Caches.Listener listener) {
    this.server = server;
    this.store = store;
    this.problems = problems;
    this.silence = silence;
    this.listener = listener;
  }

  Store store() {
    return store;
  }

  void makeEssential() {
    spare = false;
  }

  boolean isClusterScoped() {
    return clusterScoped;
  }

  boolean isIdle() {
    return spare && clusterScoped;
  }

  /** Nanoseconds since the server last showed that this watch works, or since it was made. */
  long age() {
    return System.nanoTime() - heardAt;
  }

  /** Why the store cannot be taken for current. */
  Optional<String> problem() {
    return problems
        .of(this)
        .or(() -> established ? Optional.empty() : Optional.of(this + " is starting"));
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted() && !(established && isIdle())) {
      Duration pause = Duration.ZERO;
      try {
        listAndWatch();
      } catch (ApiException e) {
        pause = e.retryAfter();
        failed(e);
      } catch (RuntimeException | Error e) {
        // The store may have missed an event.
        version = null;
        failures++;
        problems.report(this, e);
      }
      if (failures > 0 && !Threads.sleep(Backoff.longer(pause, RETRY.after(failures)))) {
        return;
      }
    }
  }

  private void failed(ApiException e) {
    if (Thread.currentThread().isInterrupted()) {
      return;
    }
    // A server that is back from a restart answers 410. That ends the outage, and its backoff.
    if (e.getCode() == 410 && !expired) {
      expired = true;
      failures = 0;
    }
    failures++;
    if (e.getCode() == 404) {
      server.discovery().forget(store.selection().type());
    }
    // 410: our version is too old. 504: it is too new, as after a restore of etcd.
    if (e.getCode() == 404 || e.getCode() == 410 || e.getCode() == 504) {
      version = null;
    }
    if (e.getCode() == 410 && failures <= QUIET_FAILURES) {
      log.debug("{}. Listing again", e.getMessage());
    } else {
      problems.report(this, e);
    }
  }

  private void listAndWatch() {
    ApiResource resource = server.discovery().resolve(store.selection().type());
    clusterScoped = !resource.namespaced();
    if (version == null) {
      Store.Listing listing = store.beginList();
      version = isIdle() ? "" : server.list(resource, store.selection(), listing::add);
      listing.finish(version);
      listener.listed();
    }
    if (isIdle()) {
      establish();
      return;
    }
    // Bookmarks are not promised, so only the server's ending of a quiet watch shows that it lives.
    Duration lifetime = silence.multipliedBy(2).dividedBy(3);
    try (WatchStream stream =
        server.watch(resource, store.selection(), version, Backoff.jitter(lifetime), silence)) {
      if (!stream.await(PROBATION) || take(stream.next())) {
        establish();
        follow(stream);
      } else if (++failures > QUIET_FAILURES) {
        problems.report(this, new IllegalStateException("the server keeps ending it at once"));
      }
    }
  }

  private void establish() {
    established = true;
    heardAt = System.nanoTime();
    expired = false;
    failures = 0;
    if (problems.clear(this)) {
      listener.recovered();
    }
  }

  private void follow(WatchStream stream) {
    try {
      while (stream.await(silence)) {
        if (!take(stream.next())) {
          return;
        }
      }
      log.warn("{} was silent for {}, so it is replaced", this, Text.of(silence));
    } catch (ApiException e) {
      if (e.getCode() != 0 || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      // One broken connection is no outage: the next attempt will tell.
      log.debug("{}. Replacing the watch", e.getMessage());
      failures++;
    }
  }

  /** Says whether there was an event, and not the end. */
  private boolean take(@Nullable WatchEvent event) {
    if (event == null) {
      return false;
    }
    switch (event.type()) {
      case "ADDED", "MODIFIED" -> store.changed(event.object());
      case "DELETED" -> store.removed(event.object());
      case "BOOKMARK" -> store.reached(event.object().resourceVersion());
      default -> throw new IllegalStateException("unknown event type \"" + event.type() + "\"");
    }
    version = event.object().resourceVersion();
    heardAt = System.nanoTime();
    return true;
  }

  @Override
  public String toString() {
    return "The watch of " + store.selection();
  }
}
