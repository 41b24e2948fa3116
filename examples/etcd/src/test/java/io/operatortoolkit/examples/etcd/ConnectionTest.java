package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.harness.ExternalEtcd;
import io.operatortoolkit.testkit.ThreadLeakCheck;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(EtcdRbac.class)
class ConnectionTest extends OperatorBench {
  @Test
  @ExtendWith(ThreadLeakCheck.class)
  void whileEtcdIsDownReadySaysWhyAndThenEverythingCatchesUp() {
    start();
    sync("idle", "idle=1");
    sync("changed", "x=1", "removed=1");
    sync("deleted", "deleted=1");

    etcd.close();
    apply("changed", "x=2");
    apply("added", "added=1");
    object("deleted").delete();
    for (String name : new String[] {"idle", "changed", "added", "deleted"}) {
      awaitReady(name, "ReconcileFailed", "etcd: ", "refused");
    }
    assertThat(recorded("changed")).isEqualTo(Map.of("x", "1", "removed", "1"));

    etcd.restart();
    awaitContents(Map.of("idle", "1", "x", "2", "added", "1"));
    awaitReady("idle", "Reconciled");
    awaitGone("deleted");
  }

  @Test
  void aMissingOrMalformedSecretShowsInReadyUntilItIsPutRight() {
    admin.secrets().inNamespace(HOME).withName(EtcdSecret.NAME).delete();
    start();
    apply("a", "k=1");
    awaitReady("a", "BadSecret", EtcdSecret.NAME, "is missing");
    setSecret(Map.of("etcdEndpoints", " \n"));
    awaitReady("a", "BadSecret", "needs etcdEndpoints");
    setSecret(Map.of("etcdEndpoints", etcd.endpoint(), "ca.crt", "garbage"));
    awaitReady("a", "BadSecret", "bad ca.crt");
    setSecret(Map.of("etcdEndpoints", "no such thing"));
    awaitReady("a", "BadSecret", "needs etcdEndpoints");

    setSecret(Map.of("etcdEndpoints", "https://" + etcd.endpoint()));
    assertThat(awaitReady("a", "ReconcileFailed", "etcd: ").getMessage()).doesNotContain("null");

    // Nothing listens at the first.
    setSecret(
        Map.of("etcdEndpoints", " " + etcd.tlsEndpoint() + " , http://" + etcd.endpoint() + "\n"));
    awaitReady("a", "Reconciled");
    assertThat(etcd.contents()).containsOnlyKeys("k");
  }

  @Test
  void aRotatedPasswordTakesEffectWithoutARestart() {
    setPassword("first secret");
    start();
    sync("a", "k=before etcd demands it");
    etcd.requirePassword("first secret");
    sync("a", "k=1");

    etcd.requirePassword("second secret");
    String message = awaitReady("a", "ReconcileFailed", "authentication failed").getMessage();
    assertThat(message).doesNotContain("first secret");
    setPassword("second secret");
    sync("a", "k=2");
    assertThat(etcd.contents()).isEqualTo(Map.of("k", "2"));
  }

  private void setPassword(String password) {
    setSecret(
        Map.of("etcdEndpoints", etcd.endpoint(), "etcdUsername", "root", "etcdPassword", password));
  }

  @Test
  void overTlsBothSidesAreVerified(@TempDir Path directory) throws Exception {
    var authority = new Authority();
    authority.issueInto(directory);
    start();
    sync("a", "k=1");
    try (ExternalEtcd secure = ExternalEtcd.startWithTls(plane, directory)) {
      Map<String, String> good = new HashMap<>(authority.issue());
      good.put("etcdEndpoints", "https://" + secure.tlsEndpoint());

      setSecret(with(good, "ca.crt", new Authority().issue().get("ca.crt")));
      awaitReady("a", "ReconcileFailed", "path");
      setSecret(
          with(good, "etcdEndpoints", secure.tlsEndpoint().replace("127.0.0.1", "localhost")));
      awaitReady("a", "ReconcileFailed", "matching localhost");
      assertThat(secure.contents()).isEmpty();

      setSecret(good);
      awaitReady("a", "Reconciled");
      assertThat(secure.contents()).containsOnlyKeys("k");
      setSecret(with(with(good, "tls.crt", ""), "tls.key", ""));
      awaitReady("a", "ReconcileFailed", "etcd: ");
      setSecret(with(good, "etcdEndpoints", secure.tlsEndpoint()));
      awaitReady("a", "Reconciled");
    }
  }

  private static Map<String, String> with(Map<String, String> data, String key, String value) {
    var changed = new HashMap<>(data);
    changed.put(key, value);
    return changed;
  }
}
