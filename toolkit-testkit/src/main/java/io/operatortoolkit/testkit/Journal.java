package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the operator does in one run, over all its lives. Each write asks here before it is made and
 * reports here after, so this is where a {@link Point} strikes.
 */
final class Journal {
  /** An object outside the run's namespace. */
  record Outsider(String type, boolean isCreated) {}

  final Names names;
  final Set<String> writtenTypes = ConcurrentHashMap.newKeySet();
  final Map<String, Outsider> outsiders = new ConcurrentHashMap<>();
  final Set<String> created = ConcurrentHashMap.newKeySet();

  private final Script script;
  private final TestNamespace namespace;
  private final @Nullable Point point;
  private final List<Write> writes = new ArrayList<>();
  private final List<String> attempts = new ArrayList<>();
  private final Map<Write, Integer> counts = new HashMap<>();
  private final Set<String> reads = new HashSet<>();
  private @Nullable String violation;
  private int step;
  private int underWay;
  private int writesBeforeStrike = -1;
  private long activeNanos = System.nanoTime();

  Journal(Script script, TestNamespace namespace, @Nullable Point point) {
    this.script = script;
    this.namespace = namespace;
    this.point = point;
    this.names = new Names(namespace.name());
  }

  synchronized void beginStep(int number) {
    step = number;
    attempts.clear();
    stir();
  }

  /** Something has happened that the operator needs time to answer. */
  synchronized void stir() {
    reads.clear();
    activeNanos = System.nanoTime();
  }

  /** The time since the last write, or the last read that was not a repeat. */
  synchronized Duration idleFor() {
    return underWay > 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - activeNanos);
  }

  synchronized boolean isWriting() {
    return underWay > 0;
  }

  synchronized List<Write> writes() {
    return List.copyOf(writes);
  }

  /** All writes of this step, with Events and those that were refused. */
  synchronized List<String> attempts() {
    return List.copyOf(attempts);
  }

  synchronized @Nullable String violation() {
    return violation;
  }

  synchronized boolean hasStruck() {
    return writesBeforeStrike >= 0;
  }

  /** The last twenty writes, with a mark where the point struck. */
  synchronized List<String> lastWrites() {
    List<String> lines = new ArrayList<>();
    writes.forEach(write -> lines.add(script.steps.get(write.step()).name() + ": " + write));
    if (point != null && hasStruck()) {
      lines.add(writesBeforeStrike, point.kind() == Point.Kind.LAG ? "(lag begins)" : "(killed)");
    }
    return lines.subList(Math.max(0, lines.size() - 20), lines.size());
  }

  synchronized void strike(OperatorLife life) {
    writesBeforeStrike = writes.size();
    Point here = Objects.requireNonNull(point);
    if (here.kind() == Point.Kind.LAG) {
      life.holdEvents(here.type());
    } else {
      life.kill();
    }
  }

  Gate.@Nullable Passage enter(OperatorLife life, ApiRequest request, byte[] body) {
    String type = ResourceTypes.of(request);
    if (life.isDead()) {
      return null;
    }
    if (request.resource().isEmpty() || type.equals(ResourceTypes.LEASES)) {
      return Gate.FREE;
    }
    boolean isQuestion = request.group().matches("auth(entication|orization)\\.k8s\\.io");
    if (!request.isWrite() || isQuestion || request.parameter("dryRun").isPresent()) {
      life.asked(request);
      return read(request.verb() + " " + type + "/" + request.name());
    }

    boolean isInside = request.namespace().equals(namespace.name()) && !type.equals("namespaces");
    String name =
        request.name().isEmpty()
            ? Objects.toString(ResourceTypes.metadata(parse(body)).get("generateName"), "") + "*"
            : request.name();
    boolean isPlaced = !isInside && !request.namespace().isEmpty() && !type.equals("namespaces");
    String target =
        type
            + "/"
            + (isPlaced ? request.namespace() + "/" : "")
            + name
            + (request.subresource().isEmpty() ? "" : "/" + request.subresource());
    Write write = begin(life, request.verb(), type, target);
    if (write == null) {
      return null;
    }
    return new Gate.Passage() {
      @Override
      public boolean answered(int code, byte[] reply) {
        if (code < 300 && !ResourceTypes.EVENTS.contains(type)) {
          if (type.equals("secrets")) {
            script.secrets.learn(List.of(parse(reply)), names);
          }
          locate(request, isInside, code == 201 && request.subresource().isEmpty(), reply);
          succeeded(life, write);
        }
        return !life.isDead();
      }

      @Override
      public void close() {
        end();
      }
    };
  }

  private synchronized Gate.Passage read(String what) {
    if (!reads.add(what)) {
      return Gate.FREE;
    }
    activeNanos = System.nanoTime();
    return (code, reply) -> {
      synchronized (this) {
        activeNanos = System.nanoTime();
      }
      return true;
    };
  }

  /** Notes where a {@link Snapshot} must look. */
  private void locate(ApiRequest request, boolean isInside, boolean isNew, byte[] reply) {
    String type = ResourceTypes.of(request);
    String name = request.name();
    if (name.isEmpty()) {
      Map<?, ?> object = parse(reply);
      names.learn(object);
      name = Objects.toString(ResourceTypes.metadata(object).get("name"), "");
    }
    if (isInside) {
      script.types.learn(request);
      writtenTypes.add(type);
      if (isNew) {
        created.add(type + "/" + name);
      }
    } else if (!name.isEmpty()) {
      String path = request.uri().split("\\?", -1)[0];
      if (!request.subresource().isEmpty()) {
        path = path.substring(0, path.lastIndexOf("/" + request.subresource()));
      } else if (request.verb().equals("create")) {
        path += "/" + name;
      }
      outsiders.putIfAbsent(path, new Outsider(type, isNew));
    }
  }

  private Map<?, ?> parse(byte[] json) {
    try {
      var serialization = script.plane.client().getKubernetesSerialization();
      return Objects.requireNonNull(serialization.unmarshal(new String(json, UTF_8), Map.class));
    } catch (RuntimeException notJson) {
      return Map.of();
    }
  }

  /** Returns null if the operator is dead. Otherwise {@link #end} must follow. */
  synchronized @Nullable Write begin(OperatorLife life, String verb, String type, String target) {
    var write = new Write(step, verb, type, names.normalise(target), 0);
    if (isDue(write.numbered(counts.getOrDefault(write, 0) + 1), false)) {
      strike(life);
    }
    if (life.isDead()) {
      return null;
    }
    attempts.add(write.toString());
    underWay++;
    return write;
  }

  void succeeded(OperatorLife life, Write begun) {
    Write write;
    synchronized (this) {
      write = begun.numbered(counts.merge(begun, 1, Integer::sum));
      writes.add(write);
      if (isDue(write, true)) {
        strike(life);
      }
    }
    for (Scenario.Action invariant : script.invariants) {
      try {
        invariant.accept(namespace);
      } catch (Exception | AssertionError e) {
        synchronized (this) {
          if (violation == null) {
            violation = "What must always hold did not, after " + write + ":\n" + e;
          }
        }
      }
    }
  }

  synchronized void end() {
    underWay--;
    activeNanos = System.nanoTime();
  }

  private boolean isDue(Write write, boolean isMade) {
    return !hasStruck()
        && point != null
        && write.equals(point.write())
        && isMade == (point.kind() == Point.Kind.CRASH_AFTER);
  }
}
