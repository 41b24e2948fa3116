package io.operatortoolkit.core;

/**
 * A mistake in one field of an object. It prints the way the API server's own do: {@code
 * spec.replicas: Invalid value: -1: must not be negative}.
 *
 * @param field the path of the field, such as {@code spec.items[2].key}
 * @param reason the kind of mistake, as in a {@code StatusCause}: {@code FieldValueInvalid}, say
 * @param message what is wrong, without the path
 */
public record FieldError(String field, String reason, String message) {

  /** The field holds a wrong value. The message shows the value, so never pass a secret one. */
  public static FieldError invalid(String field, Object value, String why) {
    return new FieldError(field, "FieldValueInvalid", "Invalid value: " + show(value) + ": " + why);
  }

  /** The field is missing or empty. */
  public static FieldError required(String field) {
    return new FieldError(field, "FieldValueRequired", "Required value");
  }

  /** The field repeats a value that must be unique. */
  public static FieldError duplicate(String field, Object value) {
    return new FieldError(field, "FieldValueDuplicate", "Duplicate value: " + show(value));
  }

  /** The field may not be set, or changed, in this situation. */
  public static FieldError forbidden(String field, String why) {
    return new FieldError(field, "FieldValueForbidden", "Forbidden: " + why);
  }

  @Override
  public String toString() {
    return field + ": " + message;
  }

  private static String show(Object value) {
    if (value instanceof Number || value instanceof Boolean) {
      return value.toString();
    }
    return '"'
        + value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
        + '"';
  }
}
