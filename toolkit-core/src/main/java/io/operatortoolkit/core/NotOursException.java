package io.operatortoolkit.core;

/**
 * An apply found someone else's object under the wanted name, and left it alone. A controller
 * reports that on the object being reconciled, and tries again within a minute.
 */
public final class NotOursException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message names the object and who holds it. */
  public NotOursException(String message) {
    super(message);
  }
}
