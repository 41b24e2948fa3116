package io.operatortoolkit.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.harness.Wait;
import io.operatortoolkit.telemetry.Telemetry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TracesTest extends ObservedRig {
  private static final String ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT";

  private final List<String> spans = new CopyOnWriteArrayList<>();
  private HttpServer collector;

  /** Protobuf keeps texts and ids as they are, so they can be found without decoding. */
  private String startCollector() throws IOException {
    collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            if (exchange.getRequestURI().getPath().equals("/v1/traces")) {
              spans.add(new String(body, ISO_8859_1));
            }
            exchange.sendResponseHeaders(200, -1);
          }
        });
    collector.start();
    return "http://127.0.0.1:" + collector.getAddress().getPort();
  }

  @AfterEach
  void stopCollector() {
    if (collector != null) {
      collector.stop(0);
    }
  }

  @Test
  void aLineLoggedInASpanHasItsIdsAndBecomesItsEventWhichIsFlushedOnExit() throws IOException {
    createSource("a");
    OperatorProcess process =
        start(Map.of(ENDPOINT, startCollector(), "OTEL_BSP_SCHEDULE_DELAY", "3600000"));
    String trace =
        fromLog(process, "Mirrored a\t.*\"trace_id\":\"(\\w{32})\", \"span_id\":\"\\w{16}\"");
    assertThat(spans).isEmpty();

    assertThat(process.terminate().awaitExit()).isZero();

    assertThat(spans.toString())
        .contains(
            "observed",
            "reconcile configmap",
            "PATCH secrets",
            "Mirrored a",
            new String(HexFormat.of().parseHex(trace), ISO_8859_1));
    assertThat(process.log()).doesNotContain("WARN", "ERROR");
  }

  @Test
  void oneCallDoesTheSameWithoutTheLauncher() throws IOException {
    String endpoint = startCollector();
    createSource("a");
    KubernetesClient client = admin;
    Operator.Builder settings = Operator.named("mirror").watching(List.of(namespace.name()));
    var reconciled = new AtomicBoolean();
    var controller =
        Controller.of(ConfigMap.class)
            .reconcile(
                (source, context) -> {
                  reconciled.set(true);
                  return Result.done();
                });

    try (Telemetry telemetry = Telemetry.named("mirror").otlp(endpoint).start();
        Operator operator = settings.telemetry(telemetry).build(client)) {
      operator.add(controller).start();
      Wait.until("it has reconciled", Wait.PATIENCE, reconciled::get);
    }

    assertThat(spans.toString()).contains("mirror", "reconcile configmap");
  }

  @Test
  @Tag("slow")
  void aCollectorThatNeverAnswersHoldsUpNoStartNoReconcileAndNoExit() throws IOException {
    // The system accepts its connections, and nothing ever reads them. With the time limit of an
    // hour, whatever waited for one export would never get any further.
    try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      OperatorProcess process =
          start(
              Map.of(
                  ENDPOINT,
                  "http://127.0.0.1:" + silent.getLocalPort(),
                  "OTEL_EXPORTER_OTLP_TIMEOUT",
                  "3600000",
                  "OTEL_BSP_EXPORT_TIMEOUT",
                  "3600000",
                  "OTEL_BSP_SCHEDULE_DELAY",
                  "10",
                  "OTEL_BSP_MAX_QUEUE_SIZE",
                  "16",
                  "OTEL_BSP_MAX_EXPORT_BATCH_SIZE",
                  "4",
                  "OTEL_METRIC_EXPORT_INTERVAL",
                  "50"),
              "--zap-log-level=info");
      for (int i = 0; i < 50; i++) {
        createSource("c" + i);
      }
      process.await("all are mirrored", () -> admin.secrets().list().getItems().size() == 50);

      assertThat(process.terminate().awaitExit()).isZero();
      assertThat(
              process.log().lines().filter(line -> !line.matches(".*(Mirrored|Created Secret) .*")))
          .hasSizeLessThan(10);
    }
  }

  @Test
  void aBadVariableIsNamedAndTheOperatorRuns() {
    createSource("a");
    OperatorProcess process =
        start(Map.of(ENDPOINT, "collector:4318", "OTEL_TRACES_EXPORTER", "zipkin"));
    assertThat(process.awaitLog("Mirrored a").log())
        .contains(ENDPOINT, "must be a URL", "\"zipkin\" in OTEL_TRACES_EXPORTER");
  }
}
