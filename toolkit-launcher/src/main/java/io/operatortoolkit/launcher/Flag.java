package io.operatortoolkit.launcher;

import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A command-line flag, with an environment variable of the same name in SCREAMING_SNAKE_CASE. Hand
 * it to {@link Launcher#flag}, and {@link #get} its value once the launcher runs.
 *
 * @param <T> the type of its value
 */
public final class Flag<T> implements Supplier<T> {
  final String name;
  final String variable;
  final String defaultText;
  final String help;
  final boolean isSwitch;
  private final Function<String, T> parser;
  private volatile @Nullable T value;

  private Flag(
      String name,
      String variable,
      String defaultText,
      String help,
      boolean isSwitch,
      Function<String, T> parser) {
    if (!name.matches("[a-z][a-z0-9]*(-[a-z0-9]+)*")) {
      throw new IllegalArgumentException(
          "The flag name \"" + name + "\" is not valid: it looks like keep-replica-sets");
    }
    this.name = name;
    this.variable = variable;
    this.defaultText = defaultText;
    this.help = help;
    this.isSwitch = isSwitch;
    this.parser = parser;
  }

  /**
   * A flag that takes any text. Its value is never shown, so it may be a secret.
   *
   * @param name without the leading dashes
   */
  public static Flag<String> text(String name, String defaultValue, String help) {
    return of(name, defaultValue, help, text -> text);
  }

  /** A flag that is true when given alone, and also takes {@code =true} and {@code =false}. */
  public static Flag<Boolean> bool(String name, boolean defaultValue, String help) {
    return new Flag<>(
        name, variableOf(name), Boolean.toString(defaultValue), help, true, Flag::parseBoolean);
  }

  /**
   * A flag of any type, such as {@code Flag.of("workers", "4", "...", Integer::valueOf)}.
   *
   * @param parser throws for a bad value. The user is shown the value and the exception's message.
   */
  public static <T> Flag<T> of(
      String name, String defaultValue, String help, Function<String, T> parser) {
    return new Flag<>(name, variableOf(name), defaultValue, help, false, parser);
  }

  /** A flag like this one, with another environment variable. */
  public Flag<T> withVariable(String variable) {
    if (!variable.matches("[A-Za-z_][A-Za-z0-9_]*")) {
      throw new IllegalArgumentException(
          "The variable name \"" + variable + "\" is not valid: it looks like WATCH_NAMESPACE");
    }
    return new Flag<>(name, variable, defaultText, help, isSwitch, parser);
  }

  /**
   * The value from the command line, else from the variable, else the default.
   *
   * @throws IllegalStateException if no launcher has read this flag yet
   */
  @Override
  public T get() {
    T current = value;
    if (current == null) {
      throw new IllegalStateException(
          this + " has not been read: pass it to Launcher.flag(...), and get it inside run(...)");
    }
    return current;
  }

  /** The flag as it is typed, such as {@code --leader-elect}. */
  @Override
  public String toString() {
    return "--" + name;
  }

  /** {@code source} is the flag or the variable, whichever gave the text. */
  T parse(String source, String text) {
    try {
      return parser.apply(text);
    } catch (RuntimeException e) {
      String why = e instanceof NumberFormatException ? "it is not a valid number" : e.getMessage();
      throw CannotStart.usage(
          "invalid value \"" + text + "\" for " + source + (why == null ? "" : ": " + why));
    }
  }

  void set(String source, String text) {
    value = parse(source, text);
  }

  private static String variableOf(String name) {
    return name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  /** The spellings that Go takes. */
  private static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> true;
      case "false", "f", "0" -> false;
      default -> throw new IllegalArgumentException("use true or false");
    };
  }
}
