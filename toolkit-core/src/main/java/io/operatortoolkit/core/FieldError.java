package io.operatortoolkit.core;

import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A mistake in one field of an object. It prints the way the API server's own do: {@code
 * spec.replicas: Invalid value: -1: must not be negative}.
 *
 * @param field the path of the field, such as {@code spec.items[2].key}
 * @param reason the kind of mistake, as in a {@code StatusCause}: {@code FieldValueInvalid}, say
 * @param message what is wrong, without the path
 */
public record FieldError(String field, String reason, String message) {
  private static final Pattern NAME =
      Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");

  /** The field holds a wrong value. The message shows the value, so never pass a secret one. */
  public static FieldError invalid(String field, @Nullable Object value, String why) {
    return new FieldError(field, "FieldValueInvalid", "Invalid value: " + show(value) + ": " + why);
  }

  /** The field is missing or empty. */
  public static FieldError required(String field) {
    return new FieldError(field, "FieldValueRequired", "Required value");
  }

  /** The field repeats a value that must be unique. */
  public static FieldError duplicate(String field, @Nullable Object value) {
    return new FieldError(field, "FieldValueDuplicate", "Duplicate value: " + show(value));
  }

  /** The field may not be set, or changed, in this situation. */
  public static FieldError forbidden(String field, String why) {
    return new FieldError(field, "FieldValueForbidden", "Forbidden: " + why);
  }

  /**
   * What is wrong with a field that must hold an object's name, if anything. The rule is that of
   * most kinds: a DNS subdomain. The server's own refusal would not name the user's field.
   */
  public static Optional<FieldError> checkName(String field, @Nullable String name) {
    if (name == null || name.isEmpty()) {
      return Optional.of(required(field));
    }
    if (name.length() <= 253 && NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    return Optional.of(
        invalid(field, name, "use at most 253 lower-case letters, digits, and inner '-' or '.'"));
  }

  @Override
  public String toString() {
    return field + ": " + message;
  }

  private static String show(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return String.valueOf(value);
    }
    return '"'
        + value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
        + '"';
  }
}
