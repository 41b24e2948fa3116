package io.operatortoolkit.controller.internal;

import io.opentelemetry.api.common.Attributes;
import io.operatortoolkit.core.internal.Meters;
import io.operatortoolkit.core.internal.TypeId;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The gauges of an operator's watches. */
final class CacheMetrics {
  private CacheMetrics() {}

  static void register(Meters meters, Collection<Watcher> watchers) {
    Map<Watcher, Attributes> labels = label(watchers);
    gauge(
        meters,
        labels,
        "cache_objects",
        "Objects in a watch's cache.",
        watcher -> watcher.store().size());
    gauge(
        meters,
        labels,
        "cache_bytes",
        "The compressed size of the objects in a watch's cache.",
        watcher -> watcher.store().packedBytes());
    gauge(
        meters,
        labels,
        "watch_age_seconds",
        "The time since a watch was last opened or brought an event.",
        watcher -> Meters.seconds(watcher.age()));
  }

  /** Watches of one kind are told apart by a number, since a selection can name an object. */
  private static Map<Watcher, Attributes> label(Collection<Watcher> watchers) {
    Map<Watcher, Attributes> labels = new HashMap<>();
    Map<List<String>, Integer> counts = new HashMap<>();
    for (Watcher watcher :
        watchers.stream().sorted(Comparator.comparing(Watcher::toString)).toList()) {
      TypeId type = watcher.store().selection().type();
      int number = counts.merge(List.of(type.group(), type.kind()), 1, Integer::sum);
      labels.put(
          watcher,
          Attributes.builder()
              .put("group", type.group())
              .put("kind", type.kind())
              .put("watch", Integer.toString(number))
              .build());
    }
    return labels;
  }

  private static void gauge(
      Meters meters,
      Map<Watcher, Attributes> labels,
      String name,
      String help,
      ToDoubleFunction<Watcher> value) {
    meters.gauges(
        "operator_toolkit_" + name,
        help,
        series ->
            labels.forEach(
                (watcher, its) -> {
                  if (!watcher.isIdle()) {
                    series.record(value.applyAsDouble(watcher), its);
                  }
                }));
  }
}
