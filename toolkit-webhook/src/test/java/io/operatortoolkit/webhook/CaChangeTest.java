package io.operatortoolkit.webhook;

import static io.operatortoolkit.webhook.Installation.await;
import static io.operatortoolkit.webhook.Installation.stamping;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.Fault;
import io.operatortoolkit.testkit.FaultProxy;
import io.operatortoolkit.testkit.TestNamespace;
import io.operatortoolkit.webhook.Installation.Replica;
import io.operatortoolkit.webhook.internal.certs.CertificateKeeper;
import io.operatortoolkit.webhook.internal.certs.CertificateTrouble;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class CaChangeTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration LONGEST_TICK = Duration.ofMillis(300);

  private final Installation installation;
  private final KubernetesClient admin;
  private final TestClock clock = new TestClock();
  private final List<WebhookServer> servers = new ArrayList<>();
  private final AtomicBoolean stop = new AtomicBoolean();
  private final AtomicInteger created = new AtomicInteger();
  private CompletableFuture<Void> traffic = CompletableFuture.completedFuture(null);

  CaChangeTest(TestNamespace namespace) {
    installation = new Installation(namespace).configure(stamping());
    admin = installation.admin;
  }

  @AfterEach
  void noCreateFailed() {
    stop.set(true);
    try {
      traffic.join();
    } finally {
      servers.forEach(WebhookServer::close);
      installation.close();
    }
  }

  @Test
  @Tag("slow")
  void noCreateFailsThroughSeveralRotationsThoughOneReplicasWatchesLag(TestNamespace namespace)
      throws IOException {
    FaultProxy proxy = namespace.newProxy();
    proxy.on("watch").delayEvents(MINUTE);
    KubernetesClient lagging = proxy.client(installation.account("lagging"));
    // The replicas' time passes only while this thread runs, so a machine that stalls ends no
    // certificate. It starts ahead, but within their backdating, so real clocks accept them too.
    clock.advance(MINUTE.multipliedBy(30));
    var certificates =
        installation
            .certificates()
            .lifetimes(Duration.ofSeconds(14), Duration.ofSeconds(10))
            .clock(clock);
    Replica one = installation.start(certificates.start(admin));
    Replica two = installation.start(certificates.start(lagging));
    startTraffic(one.ready().server(), two.ready().server());

    // The API server keeps its connections, so new ones are tried here too.
    List<Set<X509Certificate>> served = List.of(new HashSet<>(), new HashSet<>());
    Instant giveUp = clock.instant().plus(MINUTE);
    while (served.stream().anyMatch(seen -> issuers(seen) < 4) && !traffic.isDone()) {
      assertThat(clock.instant()).isBefore(giveUp);
      long start = System.nanoTime();
      served.get(0).add(validCertificateOf(one));
      served.get(1).add(validCertificateOf(two));
      awaitCreates(3);
      clock.advance(Duration.ofNanos(Math.min(System.nanoTime() - start, LONGEST_TICK.toNanos())));
    }

    assertThat(traffic).isNotDone();
    assertThat(served).allSatisfy(seen -> assertThat(seen).hasSizeGreaterThan(4));
    assertThat(installation.bundle()).hasSizeLessThanOrEqualTo(3);
  }

  @Test
  void aReplicaThatIsMinutesLateStaysTrustedUntilItsCertificateEnds() throws IOException {
    CertificateKeeper prompt = keeper(admin);
    CertificateKeeper late = keeper(admin);
    pass(prompt);
    pass(late);
    X509Certificate oldCa = installation.bundle().get(0);
    startTraffic(serve(prompt), serve(late));
    elapse(9, prompt, late);

    elapse(6, prompt);
    assertThat(installation.bundle()).hasSize(2).contains(oldCa);
    assertThat(prompt.served().orElseThrow().isSignedBy(oldCa)).isTrue();

    elapse(1, prompt);
    assertThat(prompt.served().orElseThrow().isSignedBy(oldCa)).isFalse();

    elapse(8, prompt);
    assertThat(late.served().orElseThrow().isSignedBy(oldCa)).isTrue();
    assertThat(installation.bundle()).contains(oldCa);

    pass(late);
    elapse(1, late, prompt);
    assertThat(late.served()).isEqualTo(prompt.served());
    assertThat(installation.bundle()).hasSize(1).doesNotContain(oldCa);
  }

  @Test
  void aReplicaStopsServingFromACaBeforeItTakesThatCaOutOfABundle(TestNamespace namespace) {
    FaultProxy proxy = namespace.newProxy();
    CertificateKeeper prompt = keeper(admin);
    CertificateKeeper late = keeper(proxy.client(installation.account("late")));
    pass(prompt);
    X509Certificate oldCa = installation.bundle().get(0);
    clock.advance(MINUTE.multipliedBy(9));
    pass(late);
    for (int minutes : List.of(6, 1, 8)) {
      clock.advance(MINUTE.multipliedBy(minutes));
      pass(prompt);
    }
    pass(late);
    assertThat(late.served().orElseThrow().isSignedBy(oldCa)).isTrue();
    clock.advance(MINUTE);

    Fault held = proxy.on("patch", "mutatingwebhookconfigurations").hold();
    var removal = CompletableFuture.runAsync(() -> pass(late));
    held.awaitHit();
    boolean servesFromOldCa = late.served().orElseThrow().isSignedBy(oldCa);
    held.lift();
    removal.join();

    assertThat(installation.bundle()).doesNotContain(oldCa);
    assertThat(servesFromOldCa).isFalse();
  }

  @Test
  void aNewCaIsNotUsedWhileOneTargetLacksIt() {
    String validating = "validatingwebhookconfigurations.admissionregistration.k8s.io";
    Account account = installation.account("operator");
    CertificateKeeper keeper = keeper(account.client());
    pass(keeper);
    X509Certificate oldCa = installation.bundle().get(0);
    clock.advance(MINUTE.multipliedBy(14));
    pass(keeper);
    account.revoke("patch", validating);

    for (int minute = 0; minute < 3; minute++) {
      clock.advance(MINUTE);
      assertThat(keeper.pass()).hasSize(1);
      assertThat(keeper.served().orElseThrow().isSignedBy(oldCa)).isTrue();
    }
    account.grantClusterWide("patch", validating);
    pass(keeper);
    clock.advance(MINUTE);
    pass(keeper);

    assertThat(keeper.served().orElseThrow().isSignedBy(oldCa)).isFalse();
  }

  @Test
  void aReplicaWhoseWriteIsDelayedCannotPutAnOlderBundleBack(TestNamespace namespace)
      throws Exception {
    CertificateKeeper prompt = keeper(admin);
    pass(prompt);
    installation
        .mutating()
        .edit(
            configuration -> {
              configuration.getWebhooks().get(0).getClientConfig().setCaBundle(null);
              return configuration;
            });
    FaultProxy proxy = namespace.newProxy();
    Fault held = proxy.on("patch").hold();
    var latePass =
        CompletableFuture.supplyAsync(keeper(proxy.client(installation.account("late")))::pass);

    held.awaitHit();
    clock.advance(MINUTE.multipliedBy(15));
    pass(prompt);
    held.lift();

    assertThat(latePass.get()).isNotEmpty().allMatch(CertificateTrouble::isRace);
    assertThat(installation.bundle()).hasSize(2);
  }

  @Test
  void whenANewcomerRebuildsTheSecretTheOthersStayTrustedAndThenFollow() throws IOException {
    CertificateKeeper veteran = keeper(admin);
    pass(veteran);
    X509Certificate oldCa = installation.bundle().get(0);
    installation.secret().delete();
    CertificateKeeper newcomer = keeper(admin);

    pass(newcomer);
    pass(veteran);
    assertThat(veteran.served().orElseThrow().isSignedBy(oldCa)).isTrue();
    startTraffic(serve(veteran), serve(newcomer));

    elapse(1, veteran, newcomer);
    assertThat(veteran.served()).isEqualTo(newcomer.served());
  }

  private X509Certificate validCertificateOf(Replica replica) throws IOException {
    X509Certificate certificate = Tls.handshake(replica.server().port(), installation.bundle());
    assertThat(certificate.getNotAfter().toInstant()).isAfter(clock.instant());
    return certificate;
  }

  /** Its CA is due after 15 minutes and settles in one; its certificate is due after 8. */
  private CertificateKeeper keeper(KubernetesClient client) {
    return installation
        .certificates()
        .lifetimes(Duration.ofMinutes(30), Duration.ofMinutes(16))
        .clock(clock)
        .keeper(client);
  }

  private WebhookServer serve(CertificateKeeper keeper) {
    var server =
        WebhookServer.of(installation.webhooks())
            .address(Tls.ANY_PORT)
            .start(keeper::served, Optional::empty);
    servers.add(server);
    return server;
  }

  private static void pass(CertificateKeeper keeper) {
    assertThat(keeper.pass()).isEmpty();
  }

  /** Moves the clock, lets only these replicas act, and checks that all are still trusted. */
  private void elapse(int minutes, CertificateKeeper... awake) throws IOException {
    installation.catchUp();
    clock.advance(MINUTE.multipliedBy(minutes));
    for (CertificateKeeper keeper : awake) {
      pass(keeper);
    }
    for (WebhookServer server : servers) {
      Tls.handshake(server.port(), installation.bundle());
    }
    awaitCreates(3);
  }

  /** Creates without pause. Each create calls both servers. */
  private void startTraffic(WebhookServer one, WebhookServer two) {
    installation.routeTo(one);
    installation.validateAt(two);
    traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                var object =
                    new ConfigMapBuilder().withNewMetadata().withGenerateName("a-").endMetadata();
                assertThat(admin.resource(object.build()).create().getMetadata().getLabels())
                    .containsKey("stamped");
                created.incrementAndGet();
              }
            },
            task -> new Thread(task, "traffic").start());
  }

  private void awaitCreates(int more) {
    int goal = created.get() + more;
    await().until(() -> created.get() >= goal || traffic.isDone());
  }

  private static long issuers(Set<X509Certificate> certificates) {
    return certificates.stream().map(X509Certificate::getIssuerX500Principal).distinct().count();
  }
}
