package io.operatortoolkit.rbac;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads parsed JSON. Whatever is missing or has another shape reads as empty. */
final class Trees {
  private Trees() {}

  static @Nullable Object at(@Nullable Object tree, String... path) {
    for (String key : path) {
      tree = tree instanceof Map<?, ?> map ? map.get(key) : null;
    }
    return tree;
  }

  static String text(@Nullable Object tree, String... path) {
    return at(tree, path) instanceof String text ? text : "";
  }

  static List<?> list(@Nullable Object tree, String... path) {
    return at(tree, path) instanceof List<?> list ? list : List.of();
  }

  static List<String> texts(@Nullable Object tree, String... path) {
    return list(tree, path).stream().map(item -> item == null ? "" : item.toString()).toList();
  }

  static Map<?, ?> map(@Nullable Object tree, String... path) {
    return at(tree, path) instanceof Map<?, ?> map ? map : Map.of();
  }
}
