package io.operatortoolkit.examples.volume;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A restore brings a marked volume back before its Deployment, which gets time to follow. */
final class Grace {
  static final Duration PERIOD = Duration.ofMinutes(10);

  private final Map<String, Instant> endedEarly = new ConcurrentHashMap<>();
  private final InstantSource clock;

  Grace(InstantSource clock) {
    this.clock = clock;
  }

  /** Its Deployment has arrived. */
  void end(HasMetadata part) {
    if (protects(part)) {
      endedEarly.values().removeIf(clock.instant()::isAfter);
      endedEarly.put(part.getMetadata().getUid(), deadline(part));
    }
  }

  boolean protects(HasMetadata part) {
    return !endedEarly.containsKey(part.getMetadata().getUid())
        && clock.instant().isBefore(deadline(part));
  }

  private static Instant deadline(HasMetadata part) {
    return Instant.parse(part.getMetadata().getCreationTimestamp()).plus(PERIOD);
  }
}
