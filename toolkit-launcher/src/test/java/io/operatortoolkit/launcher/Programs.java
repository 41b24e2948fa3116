package io.operatortoolkit.launcher;

import io.operatortoolkit.harness.OperatorProcess;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Runs main classes from the tests' class path, and ends them. */
final class Programs implements AutoCloseable {
  private final List<OperatorProcess> started = new ArrayList<>();
  private final Path home;

  Programs(Path home) {
    this.home = home;
  }

  OperatorProcess start(String mainClass, Map<String, String> environment, String... flags) {
    List<String> arguments =
        new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
    arguments.add(OperatorProcess.PROBES_ON_LOOPBACK);
    arguments.addAll(List.of(flags));
    OperatorProcess process = OperatorProcess.start(arguments, environment, home);
    started.add(process);
    return process;
  }

  /** For calling a program's servers. */
  static SSLContext trusting(X509Certificate ca) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("ca", ca);
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls;
  }

  @Override
  public void close() {
    for (OperatorProcess process : started) {
      process.close();
      System.out.println(process.log());
    }
  }
}
