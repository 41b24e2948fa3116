package io.operatortoolkit.launcher.internal.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection, for one exchange at a time.
 *
 * <p>Its thread is always reading, so it sees at once when the server hangs up on an idle
 * connection. The caller's thread writes the request, which saves a hand-over, unless that could
 * block. Only the socket is closed from outside: the thread then fails what it carried, and ends.
 */
final class Connection {
  /** In characters. Such a request fits in a socket's empty buffer. */
  private static final int NEVER_BLOCKS = 4096;

  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(64 * 1024).setMaxHeaderCount(1000).build();

  private final ConnectionPool pool;
  private final Dialer dialer;
  private final Socket socket = new Socket(Proxy.NO_PROXY);
  private final DefaultBHttpClientConnection wire = new DefaultBHttpClientConnection(LIMITS);

  /** Held while a request is written, which can outlast its reply. */
  private final Semaphore writing = new Semaphore(1);

  private @Nullable Exchange current;
  private boolean started;
  private boolean ended;

  Connection(ConnectionPool pool, Dialer dialer) {
    this.pool = pool;
    this.dialer = dialer;
  }

  /** Never blocks. False if the connection is no longer of use, and then nothing was sent. */
  boolean carry(Exchange exchange) {
    boolean first;
    synchronized (this) {
      if (ended || !writing.tryAcquire()) {
        close();
        return false;
      }
      current = exchange;
      first = !started;
      started = true;
    }
    if (first) {
      spawn("api-connection", () -> run(exchange));
    } else {
      write(exchange);
    }
    return true;
  }

  private void write(Exchange exchange) {
    if (exchange.size() <= NEVER_BLOCKS) {
      writeNow(exchange);
    } else {
      spawn("api-upload", () -> writeNow(exchange));
    }
  }

  private void writeNow(Exchange exchange) {
    try {
      if (exchange.isOverdue()) {
        throw new SocketTimeoutException("no connection in time");
      }
      ClassicHttpRequest request = exchange.toWire();
      wire.sendRequestHeader(request);
      wire.sendRequestEntity(request);
      wire.flush();
    } catch (IOException | HttpException | RuntimeException | Error e) {
      exchange.fail(e);
      close();
    } finally {
      writing.release();
    }
  }

  private void run(Exchange first) {
    Throwable why = new IOException("the connection was closed");
    try {
      wire.bind(dialer.dial(socket, first.uri()));
      write(first);
      byte[] buffer = new byte[8192];
      while (readReply(buffer)) {
        // The pool has it again.
      }
    } catch (IOException | HttpException | RuntimeException | Error e) {
      why = e;
    }
    Exchange unfinished;
    synchronized (this) {
      ended = true;
      unfinished = current;
    }
    close();
    pool.forget(this);
    if (unfinished != null) {
      unfinished.fail(why);
    }
  }

  /** Returns whether the connection can carry another exchange. */
  private boolean readReply(byte[] buffer) throws IOException, HttpException {
    ClassicHttpResponse head;
    do {
      head = wire.receiveResponseHeader();
    } while (head != null && head.getCode() < 200);
    Exchange exchange = current();
    if (head == null || exchange == null) {
      return false;
    }
    ReplyBody body = exchange.answer(head, this::close);
    if (MessageSupport.canResponseHaveBody(head)) {
      wire.receiveResponseEntity(head);
    }
    if (head.getEntity() != null) {
      // Not closed, since that would wait for its end.
      InputStream content = head.getEntity().getContent();
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        body.add(ByteBuffer.wrap(Arrays.copyOf(buffer, count)));
      }
    }
    boolean reusable =
        body.detach()
            && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(
                null, head, HttpCoreContext.create());
    synchronized (this) {
      current = null;
    }
    // First, so that the caller's next request finds it.
    if (reusable) {
      pool.release(this);
    }
    body.end(null);
    return reusable;
  }

  private synchronized @Nullable Exchange current() {
    return current;
  }

  /** Gives up on a reply that has not begun in time, or that nobody is going to read. */
  boolean closeIfOverdue() {
    Exchange exchange = current();
    if (exchange == null || !exchange.isOverdue() || !exchange.expire()) {
      return false;
    }
    try {
      // Or the kernel would go on trying to deliver the request, and might succeed much later.
      socket.setSoLinger(true, 0);
    } catch (IOException closedAlready) {
      // Nothing is left to do.
    }
    close();
    return true;
  }

  /** Ends its thread even if that is waiting for the reply's consumer. */
  void abort(IOException why) {
    close();
    Exchange exchange = current();
    if (exchange != null) {
      exchange.fail(why);
    }
  }

  void close() {
    try {
      socket.close();
    } catch (IOException unusableEitherWay) {
      // Its thread ends all the same.
    }
  }

  private static void spawn(String name, Runnable work) {
    var thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }
}
