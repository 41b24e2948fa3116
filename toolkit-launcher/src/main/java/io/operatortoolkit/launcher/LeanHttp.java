package io.operatortoolkit.launcher;

import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;

/** The JDK's HTTP client, set up to hand each request from thread to thread as seldom as it can. */
final class LeanHttp extends JdkHttpClientFactory {
  /**
   * The client completes each request on the common pool, and with two cores or fewer that means on
   * a new thread. The pool reads its size once, so call this early.
   */
  static void sizeCommonPool() {
    int size = Math.max(8, Runtime.getRuntime().availableProcessors() - 1);
    System.getProperties()
        .putIfAbsent(
            "java.util.concurrent.ForkJoinPool.common.parallelism", Integer.toString(size));
  }

  /** Loads what a TLS handshake needs, while the main thread is busy. It opens no connection. */
  static void warmUp() {
    var thread = new Thread(LeanHttp::draftHandshake, "tls-warm-up");
    thread.setDaemon(true);
    thread.start();
  }

  private static void draftHandshake() {
    try {
      CertificateFactory.getInstance("X.509");
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, new TrustManager[0], null);
      SSLEngine engine = tls.createSSLEngine();
      engine.setUseClientMode(true);
      engine.wrap(
          ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
    } catch (GeneralSecurityException | IOException reportedByTheRealHandshake) {
      // Nothing is lost.
    }
  }

  /** With no pool. fabric8's callbacks do not block, since its default client is an event loop. */
  @Override
  protected HttpClient.Builder createNewHttpClientBuilder() {
    return HttpClient.newBuilder().executor(Runnable::run);
  }
}
