package io.operatortoolkit.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /healthz} and {@code /readyz} with the JDK's own server, which starts sooner and is
 * smaller than Jetty.
 *
 * <p>That server reads a request by blocking. So each request has a thread of its own, which is
 * interrupted at a deadline, and that closes the connection of a client that stalls.
 */
final class ProbeServer implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ProbeServer.class);
  private static final int MAX_REQUESTS = 128;
  private static final int DEADLINE_SECONDS = 5;

  private record Reply(int code, String body) {}

  private final ExecutorService requests =
      new ThreadPoolExecutor(
          0,
          MAX_REQUESTS,
          30,
          SECONDS,
          new SynchronousQueue<>(),
          task -> new Thread(task, "probe"));
  private final ScheduledExecutorService deadlines =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "probe-deadlines"));
  private @Nullable HttpServer server;

  /** Returns the port that it listens on. */
  int start(BindAddress address, Supplier<Map<String, Optional<String>>> checks) {
    HttpServer started;
    try {
      started = HttpServer.create(address.resolve(), 0);
    } catch (IOException e) {
      throw CannotStart.because(
          "cannot listen on " + address + " (--health-probe-bind-address): " + e.getMessage());
    }
    server = started;
    started.setExecutor(this::runWithDeadline);
    started.createContext("/", exchange -> send(exchange, reply(exchange, checks)));
    started.start();
    int port = started.getAddress().getPort();
    log.info("Serving probes on {}", new BindAddress(address.host(), port));
    return port;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
  private void runWithDeadline(Runnable request) {
    Future<?> running = requests.submit(request);
    deadlines.schedule(() -> running.cancel(true), DEADLINE_SECONDS, SECONDS);
  }

  private static Reply reply(HttpExchange request, Supplier<Map<String, Optional<String>>> checks) {
    String path = request.getRequestURI().getPath().replaceFirst("/$", "");
    if (!request.getRequestMethod().matches("GET|HEAD")) {
      request.getResponseHeaders().set("Allow", "GET, HEAD");
      return new Reply(405, "Use GET\n");
    }
    // A restart cures nothing that the operator waits for, so liveness asks only for an answer.
    if (path.equals("/healthz")) {
      return new Reply(200, "ok\n");
    }
    if (path.equals("/readyz")) {
      return verdict(checks.get());
    }
    if (!path.startsWith("/readyz/")) {
      return new Reply(404, "Try /healthz or /readyz\n");
    }
    String name = path.substring("/readyz/".length());
    Map<String, Optional<String>> all = checks.get();
    Optional<String> problem = all.get(name);
    return problem == null
        ? new Reply(
            404, "There is no such check. There are: " + String.join(", ", all.keySet()) + "\n")
        : verdict(Map.of(name, problem));
  }

  private static Reply verdict(Map<String, Optional<String>> checks) {
    if (checks.values().stream().allMatch(Optional::isEmpty)) {
      return new Reply(200, "ok\n");
    }
    var body = new StringBuilder();
    checks.forEach(
        (name, problem) ->
            body.append(
                problem
                    .map(why -> "[-]" + name + " failed: " + Escapes.oneLine(why) + "\n")
                    .orElse("[+]" + name + " ok\n")));
    return new Reply(503, body.toString());
  }

  private static void send(HttpExchange exchange, Reply reply) throws IOException {
    try (exchange) {
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(reply.code(), -1);
      } else {
        exchange.sendResponseHeaders(reply.code(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.stop(0);
    }
    requests.shutdownNow();
    deadlines.shutdownNow();
  }
}
