package io.operatortoolkit.testkit;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The kit's own threads, which stand in one group so that a leak check can tell them apart. */
final class KitThreads {
  private static final ThreadGroup GROUP = new ThreadGroup("testkit");

  private KitThreads() {}

  static Thread create(String name, Runnable task) {
    Thread thread = new Thread(GROUP, task, "testkit-" + name);
    thread.setDaemon(true);
    return thread;
  }

  static Thread start(String name, Runnable task) {
    Thread thread = create(name, task);
    thread.start();
    return thread;
  }

  /** A pool puts its threads in the group of the thread that made it, so ours are made here. */
  static <T> T build(Supplier<T> factory) {
    return CompletableFuture.supplyAsync(factory, task -> start("builder", task)).join();
  }

  static boolean owns(Thread thread) {
    return GROUP.equals(thread.getThreadGroup());
  }

  /** Waits even when interrupted, since it is called to clean up. */
  static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
