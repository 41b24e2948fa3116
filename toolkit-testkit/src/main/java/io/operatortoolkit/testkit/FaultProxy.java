package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A proxy between an operator and the API server that stages failures. It terminates TLS, passes
 * the caller's token through, and carries watches over HTTP/1.1 and WebSocket. Give each operator
 * its own, from {@link TestNamespace#newProxy} or {@link ControlPlane#newProxy}.
 *
 * <pre>{@code
 * Fault held = proxy.on("patch", "widgets/status").named("a").hold().awaitHit();
 * // Change something behind the operator's back, then:
 * held.lift();
 * }</pre>
 */
public final class FaultProxy implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FaultProxy.class);

  private final Port port = Port.reserve();
  private final Traffic traffic = new Traffic();
  private final KubernetesSerialization json = new KubernetesSerialization();
  private final Set<ProxyConnection> connections = ConcurrentHashMap.newKeySet();
  private final Map<Account, KubernetesClient> clients = new HashMap<>();
  private final Endpoint endpoint;
  private final int serverPort;
  private final SSLContext tls;
  private final Consumer<FaultProxy> onClose;
  private @Nullable Listener listener;
  private boolean closed;

  private record Listener(ServerSocket socket, Thread thread) {}

  /** It serves the API server's own certificate, which is good for any port on loopback. */
  FaultProxy(Servers servers, Consumer<FaultProxy> onClose) {
    this.endpoint = new Endpoint(port.url("https"), servers.endpoint().certificates());
    this.serverPort = servers.apiPort();
    this.tls = servers.tls();
    this.onClose = onClose;
    acceptConnections();
  }

  /** A client that goes through this proxy. It is the same on each call, and the kit closes it. */
  public synchronized KubernetesClient client(Account account) {
    checkOpen();
    return clients.computeIfAbsent(account, unused -> Endpoint.client(config(account)));
  }

  /** A new configuration that goes through this proxy, for building a client of your own. */
  public Config config(Account account) {
    return account.config(endpoint);
  }

  /** A kubeconfig file that goes through this proxy. */
  public Path kubeconfig(Account account) {
    return account.kubeconfig(endpoint);
  }

  /**
   * Chooses requests, for a fault to be staged on them.
   *
   * @param verbs such as {@code "list,watch"}, or {@code "*"} for all
   * @param resources such as {@code "secrets"}, {@code "deployments.apps"} or {@code
   *     "widgets/status"}. Without a group, it means any group. Without a subresource, it means the
   *     object itself, and {@code "widgets/*"} means that and its subresources. With no resources
   *     at all, every request with those verbs is chosen, discovery included.
   */
  public ChosenRequests on(String verbs, String... resources) {
    return ChosenRequests.of(this, verbs, resources);
  }

  /** Closes every open connection, and discards requests that are held. New connections work. */
  public void cutConnections() {
    List.copyOf(connections).forEach(ProxyConnection::cut);
  }

  /** Cuts every connection and stops listening, until {@link #acceptConnections}. */
  public synchronized void refuseConnections() {
    if (listener != null) {
      try {
        listener.socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      KitThreads.join(listener.thread);
      listener = null;
    }
    cutConnections();
  }

  /** Listens again, on the same port. */
  public synchronized void acceptConnections() {
    checkOpen();
    if (listener == null) {
      InetSocketAddress address = Port.address(port.number());
      try {
        var socket = new ServerSocket(address.getPort(), 512, address.getAddress());
        listener = new Listener(socket, KitThreads.start("proxy-listener", () -> listen(socket)));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot listen on " + address + ": " + e, e);
      }
    }
  }

  /**
   * The requests seen, oldest first, since the start or since {@link #clearRequests}. The code is
   * the one that the server or a fault gave, even if the reply was then lost or held. It is 0 for a
   * request that was dropped or is still waiting.
   */
  public List<ApiRequest> requests() {
    return traffic.requests();
  }

  /** Sets a mark: {@link #requests} forgets all that has arrived so far. */
  public void clearRequests() {
    traffic.clearRequests();
  }

  /** The watches that are open now. */
  public List<ApiRequest> openWatches() {
    return traffic.openWatches();
  }

  /** Closes its clients and connections. Requests that are held are never forwarded. */
  @Override
  public synchronized void close() {
    closed = true;
    clients.values().forEach(KubernetesClient::close);
    clients.clear();
    refuseConnections();
    port.close();
    onClose.accept(this);
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The proxy is closed");
    }
  }

  Endpoint endpoint() {
    return endpoint;
  }

  Traffic traffic() {
    return traffic;
  }

  void cut(Predicate<ProxiedRequest> filter) {
    // Chosen first, so that a client's quick second attempt is not cut as well.
    connections.stream()
        .filter(connection -> connection.isServing(filter))
        .toList()
        .forEach(ProxyConnection::cut);
  }

  private void listen(ServerSocket socket) {
    while (!socket.isClosed()) {
      try {
        Link link = Link.accept(socket.accept(), tls);
        var connection = new ProxyConnection(link, serverPort, tls, traffic, json);
        connections.removeIf(ProxyConnection::hasEnded);
        // Known before it serves, so that no cut can miss a request.
        connections.add(connection);
        connection.start();
      } catch (IOException e) {
        LOG.trace("No connection was accepted", e);
      }
    }
  }
}
