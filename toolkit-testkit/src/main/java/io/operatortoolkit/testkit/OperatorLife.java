package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One life of the operator in a {@link Scenario}, from its start until it is killed: its way to the
 * API server, with all rights, and to external systems. Once it is killed, nothing passes either
 * way, so the world sees nothing of its shutdown.
 */
public final class OperatorLife {
  private final ControlPlane plane;
  private final TestNamespace namespace;
  private final Journal journal;
  private final FaultProxy proxy;
  private final Cleanup cleanup = new Cleanup();
  private final Map<String, Fault> watches = new ConcurrentHashMap<>();
  private final Object startLock = new Object();
  private @Nullable Thread starting;
  private @Nullable KubernetesClient client;
  private volatile @Nullable AutoCloseable operator;
  private volatile @Nullable Fault held;
  private volatile boolean hasAsked;
  private volatile boolean dead;

  OperatorLife(ControlPlane plane, TestNamespace namespace, Journal journal) {
    this.plane = plane;
    this.namespace = namespace;
    this.journal = journal;
    // It keeps its port until the run ends, so that the dead cannot reach a later life's proxy.
    this.proxy = namespace.newProxy();
    proxy.traffic().guardWith((request, body) -> journal.enter(this, request, body));
  }

  /** The name of the run's namespace, which is the one to watch. */
  public String namespace() {
    return namespace.name();
  }

  /** A client for this life, with that namespace as its default. The kit closes it. */
  public synchronized KubernetesClient client() {
    if (client == null) {
      client = Endpoint.client(config());
      cleanup.add(client::close);
    }
    return client;
  }

  /** A new configuration, for building a client of your own. */
  public Config config() {
    return proxy.endpoint().config(plane.adminToken(), namespace());
  }

  /** A kubeconfig file, for an operator that is a process. */
  public Path kubeconfig() {
    Path file = plane.workspace().uniqueFile(".kubeconfig");
    return proxy.endpoint().writeKubeconfig(file, plane.adminToken(), namespace());
  }

  /** The proxy behind all of these, for reaching it as an {@link Account} or for more faults. */
  public FaultProxy proxy() {
    return proxy;
  }

  /**
   * Makes a write to an external system, as a point at which the operator can be killed. Call it
   * from a wrapper of the operator's client for that system, or from a relay that serves this life.
   *
   * @param verb such as {@code "put"}
   * @param target what is written, in words that are the same in each run and hold no secret
   * @param write does it, and returns only when the system has
   * @return what the write returned
   * @throws IllegalStateException if the operator is dead, or is killed before or after the write
   * @throws Exception what the write threw
   */
  public <T extends @Nullable Object> T external(String verb, String target, Callable<T> write)
      throws Exception {
    Write begun = journal.begin(this, verb, Write.EXTERNAL, Write.EXTERNAL + "/" + target);
    if (begun != null) {
      try {
        T result = write.call();
        journal.succeeded(this, begun);
        if (!dead) {
          return result;
        }
      } finally {
        journal.end();
      }
    }
    throw new IllegalStateException("The scenario has killed this operator");
  }

  void start(Scenario.Starter starter) throws Exception {
    synchronized (startLock) {
      starting = Thread.currentThread();
    }
    try {
      operator = starter.start(this);
    } catch (Exception e) {
      if (!dead) {
        throw e;
      }
    } finally {
      synchronized (startLock) {
        starting = null;
      }
      if (dead) {
        var unused = Thread.interrupted();
      }
    }
  }

  void kill() {
    dead = true;
    synchronized (startLock) {
      if (starting != null) {
        starting.interrupt(); // It may be waiting for a server that it will never reach.
      }
    }
  }

  boolean isDead() {
    return dead;
  }

  /** Kills it, lets the writes arrive that it had sent by then, and frees what it holds. */
  void bury() {
    kill();
    Poll.until("the killed operator's last writes are answered", () -> !journal.isWriting());
    proxy.refuseConnections();
    AutoCloseable body = operator;
    operator = null;
    try (cleanup) {
      if (body != null) {
        body.close();
      }
    } catch (Exception cutOff) {
      // A shutdown that reaches nothing may well fail.
    }
  }

  void asked(ApiRequest request) {
    hasAsked = true;
    if (request.verb().equals("watch")) {
      // A lag of no length, for its count of events.
      watches.computeIfAbsent(
          ResourceTypes.of(request), type -> watchesOf(type).delayEvents(Duration.ofNanos(1)));
    }
  }

  boolean isUp(Set<String> watchedTypes) {
    return hasAsked && watches.keySet().containsAll(watchedTypes);
  }

  /** How many events each watched type has had. */
  Map<String, Integer> events() {
    Map<String, Integer> counts = new HashMap<>();
    watches.forEach((type, counter) -> counts.put(type, counter.hits()));
    return counts;
  }

  void holdEvents(String type) {
    held = watchesOf(type).holdEvents();
  }

  boolean hasHeldAnEvent() {
    Fault fault = held;
    return fault != null && fault.hits() > 0;
  }

  void releaseEvents() {
    Fault fault = held;
    if (fault != null) {
      fault.lift();
    }
  }

  private ChosenRequests watchesOf(String type) {
    return proxy.on("watch").where(request -> ResourceTypes.of(request).equals(type));
  }
}
