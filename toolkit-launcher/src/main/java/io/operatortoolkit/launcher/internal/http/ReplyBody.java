package io.operatortoolkit.launcher.internal.http;

import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A body on its way from a connection's thread to its consumer, one chunk for each {@link
 * #consume}. The connection may read a few chunks ahead, so a usual reply is there whole when it is
 * asked for. Beyond that it waits, so a long list never piles up.
 *
 * <p>Whichever thread makes a delivery possible makes it, one at a time and outside the lock.
 */
final class ReplyBody implements AsyncBody {
  private static final int READ_AHEAD = 8;

  private final Consumer<List<ByteBuffer>> consumer;
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private final Deque<ByteBuffer> chunks = new ArrayDeque<>();
  private @Nullable Runnable hangUp;
  private long wanted;
  private boolean delivering;
  private boolean cancelled;
  private boolean ended;
  private @Nullable Throwable failure;

  ReplyBody(Consumer<List<ByteBuffer>> consumer, Runnable hangUp) {
    this.consumer = consumer;
    this.hangUp = hangUp;
  }

  void add(ByteBuffer chunk) throws IOException {
    synchronized (this) {
      try {
        while (chunks.size() >= READ_AHEAD && !ended) {
          wait();
        }
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
      if (cancelled || ended) {
        throw new IOException("nobody wants the rest");
      }
      chunks.add(chunk);
    }
    deliver();
  }

  /** From now on, cancelling leaves the connection alone. False if it is too late for that. */
  synchronized boolean detach() {
    hangUp = null;
    return !cancelled;
  }

  /** The consumer still gets the chunks that came before a failure. Only the first end counts. */
  void end(@Nullable Throwable why) {
    synchronized (this) {
      failure = ended ? failure : why;
      ended = true;
      notifyAll();
    }
    deliver();
  }

  @Override
  public void consume() {
    synchronized (this) {
      wanted++;
    }
    deliver();
  }

  @Override
  public CompletableFuture<Void> done() {
    return done;
  }

  @Override
  public void cancel() {
    synchronized (this) {
      cancelled = true;
      chunks.clear();
      notifyAll();
      if (hangUp != null) {
        hangUp.run();
      }
    }
    done.cancel(false);
  }

  private void deliver() {
    synchronized (this) {
      if (delivering) {
        return;
      }
      delivering = true;
    }
    Throwable outcome;
    while (true) {
      ByteBuffer next;
      synchronized (this) {
        next = wanted > 0 ? chunks.poll() : null;
        if (next == null) {
          delivering = false;
          if (!ended || cancelled || !chunks.isEmpty()) {
            return;
          }
          outcome = failure;
          break;
        }
        wanted--;
        notifyAll();
      }
      try {
        consumer.consume(List.of(next), this);
      } catch (Exception | Error e) {
        done.completeExceptionally(e);
        cancel();
      }
    }
    if (outcome == null) {
      done.complete(null);
    } else {
      done.completeExceptionally(outcome);
    }
  }
}
