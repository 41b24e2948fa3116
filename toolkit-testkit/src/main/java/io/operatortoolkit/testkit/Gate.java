package io.operatortoolkit.testkit;

import org.jspecify.annotations.Nullable;

/** Has the last word on each request that a proxy is about to forward, and on its reply. */
interface Gate {
  Passage FREE = (code, reply) -> true;
  Gate OPEN = (request, body) -> FREE;

  /** Null closes the connection, and forwards nothing. */
  @Nullable Passage enter(ApiRequest request, byte[] body);

  /** One forwarded request. It is closed whether or not the server answered. */
  interface Passage extends AutoCloseable {
    /** Returns whether the client gets the reply. */
    boolean answered(int code, byte[] reply);

    @Override
    default void close() {}
  }
}
