package io.operatortoolkit.core.internal;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.operatortoolkit.core.TerminalException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes objects into and out of fabric8 as JSON text, which works with any version of Jackson. */
public record Codec(KubernetesSerialization serialization) {
  private static final String CHAIN = "through reference chain: ";
  private static final Pattern CHAIN_STEP = Pattern.compile("\\[(?:\"([^\"]*)\"|(\\d+))]");

  /** A fresh tree, without the nulls that stand for unset fields. */
  public Map<String, Object> encode(Object object) {
    Map<String, Object> tree = Json.parseObject(serialization.asJson(object));
    Trees.removeNulls(tree);
    return tree;
  }

  /** Decodes all but {@code managedFields}. */
  public <T> T decode(RawObject object, Class<T> type) {
    return decode(Json.toText(object.withoutManagedFields().tree()), type);
  }

  /**
   * Decodes an object.
   *
   * @throws TerminalException if it does not fit the class: names the object and the field
   */
  public <T> T decode(String json, Class<T> type) {
    try {
      return serialization.unmarshal(json, type);
    } catch (RuntimeException e) {
      throw undecodable(new RawObject(Json.parseObject(json)), type, e);
    }
  }

  /** Lets {@code change} work on a typed copy, and returns the JSON with just that change. */
  public <T> Map<String, Object> change(
      RawObject object, Class<T> type, Consumer<? super T> change) {
    T typed = decode(object, type);
    Map<String, Object> before = encode(typed);
    change.accept(typed);
    return Trees.rebase(object.tree(), before, encode(typed));
  }

  /** Jackson's exception is not kept as the cause, because it quotes values. */
  private static TerminalException undecodable(RawObject object, Class<?> type, Exception failure) {
    String detail = String.valueOf(failure.getMessage());
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause.getMessage() != null && cause.getMessage().contains(CHAIN)) {
        detail = cause.getMessage();
        break;
      }
    }
    StringBuilder field = new StringBuilder();
    int chain = detail.lastIndexOf(CHAIN);
    Matcher step = CHAIN_STEP.matcher(chain < 0 ? "" : detail.substring(chain));
    while (step.find()) {
      field.append(step.group(1) == null ? step.group() : "." + step.group(1));
    }
    boolean secret = Trees.text(object.tree(), "kind").equals("Secret");
    return new TerminalException(
        "Undecodable",
        "%s does not fit the class %s%s%s"
            .formatted(
                object,
                type.getSimpleName(),
                field.isEmpty() ? "" : " at " + field.substring(1),
                secret ? "" : ": " + detail.lines().findFirst().orElse("")));
  }
}
