package io.operatortoolkit.dag;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

class TracingTest {
  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private final InMemorySpanExporter exported = InMemorySpanExporter.create();
  private final OpenTelemetrySdk telemetry =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exported))
                  .build())
          .build();

  @AfterEach
  void close() throws InterruptedException {
    MDC.clear();
    telemetry.close();
    worker.shutdown();
    assertThat(worker.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachOperandHasASpanUnderTheCallers(boolean parallel) throws Exception {
    List<String> current = new ArrayList<>();
    OperandGraph<String> graph =
        OperandGraph.of(
            g -> {
              var a =
                  g.operand("a")
                      .ensureVoid(
                          c -> {
                            current.add(Span.current().getSpanContext().getSpanId());
                            throw new IOException("refused");
                          });
              g.operand("b").requires(a).ensure(c -> 1);
              g.operand("c").ensure(c -> 1).wantedWhen(c -> false).delete(c -> true);
            });
    var traced = (parallel ? graph.parallel(worker) : graph).telemetry(telemetry);
    Span reconcile = telemetry.getTracer("test").spanBuilder("reconcile").startSpan();

    Context.current().with(reconcile).wrap(() -> traced.run("shop")).call();

    List<SpanData> spans = exported.getFinishedSpanItems();
    assertThat(spans)
        .allMatch(span -> span.getParentSpanContext().equals(reconcile.getSpanContext()))
        .extracting(
            SpanData::getName,
            span -> span.getAttributes().get(stringKey("operand.state")),
            span -> span.getAttributes().get(stringKey("operand.message")),
            span -> span.getStatus().getStatusCode())
        .containsExactlyInAnyOrder(
            tuple("ensure a", "failed", "refused", StatusCode.ERROR),
            tuple("ensure b", "blocked", "requires a", StatusCode.UNSET),
            tuple("delete c", "gone", "", StatusCode.UNSET));
    assertThat(current).containsExactly(spans.get(0).getSpanId());
    assertThat(spans.get(0).getEvents())
        .extracting(EventData::getName)
        .containsExactly("exception");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theCallersMdcReachesOperandsAndEveryThreadKeepsItsOwn(boolean parallel) throws Exception {
    List<Map<String, String>> seen = new ArrayList<>();
    OperandGraph<String> graph =
        OperandGraph.of(g -> g.operand("a").ensure(c -> seen.add(MDC.getCopyOfContextMap())));
    worker.submit(() -> MDC.put("pool", "workers")).get();
    MDC.put("object", "shop/web");

    (parallel ? graph.parallel(worker) : graph).run("shop");

    assertThat(seen).containsExactly(Map.of("object", "shop/web", "operand", "a"));
    assertThat(MDC.getCopyOfContextMap()).isEqualTo(Map.of("object", "shop/web"));
    assertThat(worker.submit(MDC::getCopyOfContextMap).get()).isEqualTo(Map.of("pool", "workers"));
  }
}
