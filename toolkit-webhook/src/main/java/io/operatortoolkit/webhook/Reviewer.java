package io.operatortoolkit.webhook;

import java.util.Map;

/** What stands behind one path. */
interface Reviewer {
  /** The {@code kind} of the bodies that it takes. */
  String reviewKind();

  /** For its spans. */
  String spanName();

  /** The largest body that it takes. */
  int maxBytes();

  /** The review's {@code response} to its {@code request}, without the {@code uid}. */
  Map<String, Object> respond(Fields request);
}
