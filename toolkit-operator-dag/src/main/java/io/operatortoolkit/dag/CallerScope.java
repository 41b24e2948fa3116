package io.operatortoolkit.dag;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The trace context and MDC of the thread that started a run, to be lent to each operand. */
final class CallerScope {
  private final Tracer tracer;
  private final Context parent = Context.current();
  private final @Nullable Map<String, String> mdc = MDC.getCopyOfContextMap();

  CallerScope(OpenTelemetry telemetry) {
    tracer = telemetry.getTracer("io.operatortoolkit.dag");
  }

  /** Gets a job's outcome inside a span of its own, and leaves this thread's MDC as it was. */
  @SuppressWarnings("try") // A scope is opened only to be closed.
  OperandOutcome observe(Plan.Job job, Supplier<OperandOutcome> work) {
    Span span =
        tracer
            .spanBuilder((job.deletes() ? "delete " : "ensure ") + job.name())
            .setParent(parent)
            .setAttribute("operand.name", job.name())
            .startSpan();
    Map<String, String> ownMdc = MDC.getCopyOfContextMap();
    try (Scope ignored = parent.with(span).makeCurrent()) {
      replaceMdc(mdc);
      MDC.put("operand", job.name());
      OperandOutcome outcome = work.get();
      describe(span, outcome);
      return outcome;
    } finally {
      replaceMdc(ownMdc);
      span.end();
    }
  }

  private static void describe(Span span, OperandOutcome outcome) {
    if (!span.isRecording()) {
      return;
    }
    String message = Summary.line(outcome.message());
    span.setAttribute("operand.state", outcome.state().name().toLowerCase(Locale.ROOT));
    span.setAttribute("operand.message", message);
    outcome
        .error()
        .ifPresent(error -> span.recordException(error).setStatus(StatusCode.ERROR, message));
  }

  private static void replaceMdc(@Nullable Map<String, String> entries) {
    MDC.clear();
    if (entries != null) {
      MDC.setContextMap(entries);
    }
  }
}
