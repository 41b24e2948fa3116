package io.operatortoolkit.webhook;

/** A body that no API server would send. It is answered with HTTP 400, and not with a review. */
final class BadRequest extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadRequest(String message) {
    super(message);
  }
}
