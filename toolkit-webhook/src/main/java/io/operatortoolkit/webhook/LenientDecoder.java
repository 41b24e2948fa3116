package io.operatortoolkit.webhook;

import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.core.internal.Codec;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.Trees;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes an object although it has fields that its class does not know, as every object does while
 * the CRD is a release ahead of the operator. fabric8 refuses those unless the class is annotated,
 * and its mapper is not ours to configure. So each field that it names is left out of a copy.
 */
final class LenientDecoder {
  private static final Pattern UNKNOWN =
      Pattern.compile(" at (.+?): Unrecognized (property|field)");

  /** Each costs one more decoding. */
  private static final int MAX_UNKNOWN_FIELDS = 1000;

  private LenientDecoder() {}

  static <T> T decode(Codec codec, RawObject object, Class<T> type) {
    RawObject known = object;
    for (int removed = 0; ; removed++) {
      try {
        return codec.decode(known, type);
      } catch (TerminalException e) {
        Matcher unknown = UNKNOWN.matcher(String.valueOf(e.getMessage()));
        if (removed == 0) {
          known = new RawObject(Trees.copy(object.tree()));
        }
        if (removed == MAX_UNKNOWN_FIELDS
            || !unknown.find()
            || !remove(known.tree(), "." + unknown.group(1))) {
          throw e;
        }
      }
    }
  }

  /** Follows a path like {@code .spec.parts[0].extra}, in which keys may hold dots themselves. */
  private static boolean remove(@Nullable Object tree, String path) {
    if (tree instanceof List<?> list) {
      int end = path.indexOf(']');
      return path.matches("\\[\\d{1,9}].+")
          && Integer.parseInt(path, 1, end, 10) < list.size()
          && remove(list.get(Integer.parseInt(path, 1, end, 10)), path.substring(end + 1));
    }
    if (!(tree instanceof Map<?, ?> map)) {
      return false;
    }
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String step = "." + entry.getKey();
      if (path.equals(step)) {
        map.remove(entry.getKey());
        return true;
      }
      if (path.startsWith(step) && remove(entry.getValue(), path.substring(step.length()))) {
        return true;
      }
    }
    return false;
  }
}
