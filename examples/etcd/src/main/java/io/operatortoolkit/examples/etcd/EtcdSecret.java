package io.operatortoolkit.examples.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.netty.handler.ssl.SslContextBuilder;
import io.operatortoolkit.controller.ClusterAccess;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.core.TerminalException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;

/** Where etcd is, and how to get in: the data of the operator's Secret. */
record EtcdSecret(Map<String, String> data) {
  static final String NAME = "etcd-operator-etcd-auth-secrets";

  static EtcdSecret read(ClusterAccess cluster, Query<Secret> source) {
    Secret secret = cluster.get(source).orElseThrow(() -> mistake("is missing"));
    return new EtcdSecret(secret.getData());
  }

  Client connect(boolean logIn) {
    String list = new String(bytes("etcdEndpoints"), UTF_8);
    List<String> endpoints = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(list);
    ClientBuilder builder = Client.builder().waitForReady(false).maxInboundMessageSize(16 << 20);
    builder.keepaliveWithoutCalls(false); // etcd hangs up on a client that pings while it is idle.
    try {
      builder.endpoints(
          endpoints.stream().map(it -> it.contains("://") ? it : "//" + it).toArray(String[]::new));
    } catch (IllegalArgumentException e) {
      throw mistake("needs etcdEndpoints such as etcd-0:2379,https://etcd-1:2379");
    }
    if (logIn && has("etcdUsername") && has("etcdPassword")) {
      builder.user(ByteSequence.from(bytes("etcdUsername")));
      builder.password(ByteSequence.from(bytes("etcdPassword")));
    }
    boolean hasCertificates = has("ca.crt") || has("tls.crt");
    if (list.contains("https://") || (hasCertificates && !list.contains("http://"))) {
      try {
        builder.sslContext(this::addCertificates);
      } catch (IllegalArgumentException | SSLException e) {
        throw mistake("has a bad ca.crt, tls.crt or tls.key: " + e.getMessage());
      }
    }
    return builder.build();
  }

  private void addCertificates(SslContextBuilder tls) {
    if (has("ca.crt")) {
      tls.trustManager(stream("ca.crt"));
    }
    if (has("tls.crt") || has("tls.key")) {
      tls.keyManager(stream("tls.crt"), stream("tls.key"));
    }
  }

  private boolean has(String key) {
    return bytes(key).length > 0;
  }

  private byte[] bytes(String key) {
    return Base64.getDecoder().decode(data.getOrDefault(key, ""));
  }

  private InputStream stream(String key) {
    return new ByteArrayInputStream(bytes(key));
  }

  private static TerminalException mistake(String what) {
    return new TerminalException("BadSecret", "The operator's Secret " + NAME + " " + what);
  }
}
