package io.operatortoolkit.webhook;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object in a review. A field of the wrong type is a {@link BadRequest} that names it. */
record Fields(String path, Map<String, Object> tree) {

  @SuppressWarnings("unchecked") // The keys of parsed JSON are strings.
  static Fields of(String path, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return new Fields(path, (Map<String, Object>) map);
    }
    throw new BadRequest(path + " must be a JSON object");
  }

  Fields object(String name) {
    return of(child(name), tree.get(name));
  }

  List<Fields> objects(String name) {
    if (tree.get(name) instanceof List<?> list) {
      return list.stream().map(item -> of(child(name) + "[]", item)).toList();
    }
    throw new BadRequest(child(name) + " must be a list");
  }

  String text(String name) {
    if (tree.get(name) instanceof String text) {
      return text;
    }
    throw new BadRequest(child(name) + " must be a string");
  }

  private String child(String name) {
    return path.isEmpty() ? name : path + "." + name;
  }
}
