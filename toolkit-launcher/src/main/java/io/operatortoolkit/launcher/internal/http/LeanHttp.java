package io.operatortoolkit.launcher.internal.http;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;

/**
 * Makes HTTP clients that carry the toolkit's own requests over blocking sockets, which takes far
 * less CPU than the JDK's client does. That one gets the rest: what the operator sends through
 * fabric8 itself, and everything if there is a proxy.
 */
public final class LeanHttp implements HttpClient.Factory {
  /** Loads what a TLS handshake needs, while the main thread is busy. It opens no connection. */
  public static void warmUp() {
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

  @Override
  public HttpClient.Builder newBuilder() {
    return new LeanClient.Builder(this);
  }

  @Override
  public HttpClient.Builder newBuilder(Config config) {
    var builder = new LeanClient.Builder(this);
    HttpClientUtils.applyCommonConfiguration(config, builder, this);
    return builder.getProxyAddress() == null && !jvmHasProxyFor(config.getMasterUrl())
        ? builder
        : new JdkHttpClientFactory().newBuilder(config);
  }

  /** As with {@code -Dhttps.proxyHost}, which the JDK's client follows. */
  private static boolean jvmHasProxyFor(String server) {
    ProxySelector selector = ProxySelector.getDefault();
    return selector != null
        && selector.select(URI.create(server)).stream()
            .anyMatch(proxy -> proxy.type() == Proxy.Type.HTTP);
  }
}
