package io.operatortoolkit.launcher.internal.http;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * The connections to one server. A request takes the one that was used last, or else a new one, so
 * it never waits for another. It is sent once, whatever becomes of the connection.
 */
final class ConnectionPool {
  /** Well below the time after which the API server and usual load balancers drop one. */
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(30);

  private static final long SWEEP_MILLIS = 500;

  private record Idle(Connection connection, long since) {}

  private final Dialer dialer;
  private final Set<Connection> open = new HashSet<>();
  private final Deque<Idle> idle = new ArrayDeque<>();
  private final Future<?> sweeping;
  private boolean closed;

  ConnectionPool(Dialer dialer) {
    this.dialer = dialer;
    this.sweeping =
        Utils.scheduleAtFixedRate(
            Runnable::run, this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
  }

  CompletableFuture<HttpResponse<AsyncBody>> send(Exchange exchange) {
    Connection taken;
    do {
      synchronized (this) {
        if (closed) {
          return CompletableFuture.failedFuture(new IOException("the client is closed"));
        }
        Idle last = idle.poll();
        if (last == null) {
          taken = new Connection(this, dialer);
          open.add(taken);
        } else {
          taken = last.connection();
        }
      }
    } while (!taken.carry(exchange));
    return exchange.reply();
  }

  synchronized void release(Connection connection) {
    idle.push(new Idle(connection, System.nanoTime()));
  }

  synchronized void forget(Connection connection) {
    open.remove(connection);
    idle.removeIf(entry -> entry.connection().equals(connection));
  }

  /** Silence on one connection casts doubt on the idle ones, which would each cost a time limit. */
  private void sweep() {
    boolean silent = false;
    for (Connection connection : snapshot()) {
      silent |= connection.closeIfOverdue();
    }
    long limit = System.nanoTime() - (silent ? 0 : IDLE_LIMIT.toNanos());
    synchronized (this) {
      while (!idle.isEmpty() && idle.getLast().since() - limit <= 0) {
        idle.removeLast().connection().close();
      }
    }
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    sweeping.cancel(false);
    snapshot().forEach(connection -> connection.abort(new IOException("the client is closed")));
  }

  private synchronized List<Connection> snapshot() {
    return List.copyOf(open);
  }
}
