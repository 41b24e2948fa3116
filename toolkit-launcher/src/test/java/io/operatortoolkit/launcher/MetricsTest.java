package io.operatortoolkit.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.operatortoolkit.core.internal.json.Json;
import io.operatortoolkit.core.internal.json.Trees;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.harness.Tool;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.webhook.internal.tls.Issuer;
import io.operatortoolkit.webhook.internal.tls.KeyedCertificate;
import io.operatortoolkit.webhook.internal.tls.Pem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MetricsTest extends ObservedRig {
  private static final Path MONITORING = Path.of("../monitoring");
  private static final String ON = "--metrics-bind-address=127.0.0.1:0";

  private final KeyedCertificate ca = Issuer.newCa(Instant.now(), Duration.ofDays(9));
  private final KeyedCertificate served =
      Issuer.newServing(ca, List.of("127.0.0.1"), Instant.now(), Duration.ofDays(8));

  @BeforeEach
  void writeCertificate() throws IOException {
    Files.writeString(home.resolve("tls.crt"), Pem.text(served.chain()));
    Files.writeString(home.resolve("tls.key"), Pem.text(served.key()));
  }

  @Test
  @Tag("slow")
  void allThatTheDashboardTheAlertsAndTheManualNameIsExportedAndParses() throws Exception {
    createSource("a");
    OperatorProcess process =
        start(
            Map.of(),
            ON,
            "--metrics-secure=false",
            "--leader-elect",
            "--webhook-bind-address=127.0.0.1:0",
            "--webhook-cert-path=" + home);
    String webhooks = "https://127.0.0.1:" + fromLog(process, "Serving webhooks on port (\\d+)");
    assertThat(get(webhooks + "/mutate--v1-configmap", "").statusCode()).isEqualTo(405);
    String url = "http://" + address(process);
    process.await(
        "it has counted",
        () ->
            get(url + "/metrics", "")
                .body()
                .matches(
                    "(?s)(?=.*reconcile_time_seconds_count)(?=.*webhook_latency_seconds_count)(?=.*work_duration_seconds_count).*"));

    HttpResponse<String> scrape = get(url + "/metrics", "");

    assertThat(scrape.headers().firstValue("Content-Type"))
        .hasValue("text/plain; version=0.0.4; charset=utf-8");
    assertThat(Tool.PROMTOOL.run(scrape.body(), "check", "metrics")).isEmpty();
    assertThat(scrape.body().lines())
        .contains(
            "mirror_copies_total 1",
            "leader_election_master_status{name=\"observed\"} 1",
            "controller_runtime_reconcile_total{controller=\"configmap\",result=\"error\"} 0",
            "controller_runtime_webhook_requests_total{code=\"405\",webhook=\"/mutate--v1-configmap\"} 1",
            "operator_toolkit_certificate_expiry_timestamp_seconds{server=\"webhook\"} "
                + served.expiry().getEpochSecond());
    Set<String> exported = find("(?m)^(\\w+)", scrape.body());
    Set<String> families = find("# TYPE (\\w+)", scrape.body());
    Set<String> labels = find("(\\w+)=\"", scrape.body());
    labels.addAll(List.of("job", "instance", "pod"));
    String ours =
        "\\b((?:controller_runtime|workqueue|operator_toolkit|leader_election|rest_client|certwatcher|jvm|process)_\\w+)";
    for (String file : List.of("dashboard.json", "alerts.yaml")) {
      String text = Files.readString(MONITORING.resolve(file));
      assertThat(find(ours, text)).as(file).hasSizeGreaterThan(10).isSubsetOf(exported);
      assertThat(find("(\\w+)=~?\\\\?\"", text)).as(file).isNotEmpty().isSubsetOf(labels);
      assertThat(find("\\{\\{(?: \\$labels\\.)?(\\w+)", text))
          .as(file)
          .isNotEmpty()
          .isSubsetOf(labels);
    }
    String tables =
        Files.readString(Path.of("../docs/telemetry.md")).replaceAll("(?m)^[^|\\n].*", "");
    families.remove("mirror_copies_total");
    families.addAll(familiesWithReplicasAndAnotherCluster());
    assertThat(find(ours, tables)).containsExactlyInAnyOrderElementsOf(families);
    assertThat(get(url + "/other", "").statusCode()).isEqualTo(404);
  }

  private Set<String> familiesWithReplicasAndAnotherCluster() {
    OperatorProcess process =
        start(Map.of("OTHER_CLUSTER", "east"), ON, "--metrics-secure=false", "--auto-shard");
    String text = get("http://" + address(process.awaitReady()) + "/metrics", "").body();
    assertThat(text.lines())
        .contains(
            "operator_toolkit_cluster_reachable{other_cluster=\"east\"} 1",
            // The first process is the leader, so this one stands by.
            "operator_toolkit_slots_held 0");
    return find("# TYPE (operator_toolkit_\\w+)", text);
  }

  @Test
  void theAlertsFireWhenTheyShouldAndTheDashboardsQueriesParse() throws IOException {
    String cases = Files.readString(MONITORING.resolve("alerts-test.yaml"));
    assertThat(find("alertname: (\\w+)", cases))
        .isEqualTo(find("alert: (\\w+)", Files.readString(MONITORING.resolve("alerts.yaml"))));
    assertThat(Tool.PROMTOOL.run("", "check", "rules", MONITORING + "/alerts.yaml"))
        .contains("SUCCESS");
    assertThat(Tool.PROMTOOL.run("", "test", "rules", MONITORING + "/alerts-test.yaml"))
        .contains("SUCCESS");

    List<Object> rules = new ArrayList<>();
    for (Object panel :
        Trees.list(
            Json.parseObject(Files.readAllBytes(MONITORING.resolve("dashboard.json"))), "panels")) {
      for (Object target : Trees.list(panel, "targets")) {
        rules.add(
            Map.of(
                "record",
                "query" + rules.size(),
                "expr",
                Trees.text(target, "expr").replace("$__rate_interval", "5m")));
      }
    }
    Path file =
        Files.write(
            home.resolve("queries.json"),
            Json.toBytes(Map.of("groups", List.of(Map.of("name", "dashboard", "rules", rules)))));
    assertThat(rules).isNotEmpty();
    assertThat(Tool.PROMTOOL.run("", "check", "rules", file.toString()))
        .contains(rules.size() + " rules found");
  }

  @Test
  void secureMetricsNeedATokenWithThePermissionAndFailClosed() {
    Account stranger = namespace.account("stranger");
    Account prometheus = namespace.account("prometheus");
    String role = namespace.name() + "-metrics";
    admin
        .resource(
            new ClusterRoleBuilder()
                .withNewMetadata()
                .withName(role)
                .endMetadata()
                .addNewRule()
                .withNonResourceURLs("/metrics")
                .withVerbs("get")
                .endRule()
                .build())
        .create();
    admin
        .resource(
            new ClusterRoleBindingBuilder()
                .withNewMetadata()
                .withName(role)
                .endMetadata()
                .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", role)
                .addNewSubject()
                .withKind("ServiceAccount")
                .withNamespace(namespace.name())
                .withName("prometheus")
                .endSubject()
                .build())
        .create();
    OperatorProcess process = start(Map.of(), ON, "--metrics-cert-path=" + home);
    String url = "https://" + address(process) + "/metrics";

    assertThat(get(url, prometheus.token()).statusCode()).isEqualTo(500);
    assertThat(get(url, prometheus.token()).statusCode()).isEqualTo(500);
    assertThat(process.log()).containsOnlyOnce("Cannot check who asks").contains("tokenreviews");

    account.grantClusterWide(
        "create",
        "tokenreviews.authentication.k8s.io",
        "subjectaccessreviews.authorization.k8s.io");
    process.await("it lets Prometheus in", () -> get(url, prometheus.token()).statusCode() == 200);
    long reviews = reviews();
    assertThat(get(url, prometheus.token()).body())
        .contains("certificate_expiry_timestamp_seconds{server=\"metrics\"}");
    assertThat(get(url, "").statusCode()).isEqualTo(401);
    assertThat(reviews()).isEqualTo(reviews);
    assertThat(get(url, "made-up").statusCode()).isEqualTo(401);
    HttpResponse<String> denied = get(url, stranger.token());
    assertThat(denied.statusCode()).isEqualTo(403);
    assertThat(denied.body())
        .contains("stranger", "nonResourceURL /metrics")
        .doesNotContain("jvm_");
    assertThat(process.log()).doesNotContain(prometheus.token(), stranger.token());
    assertThat(process.terminate().awaitExit()).isZero();
  }

  @Test
  void aTakenPortOrAMissingCertificateEndsTheProcessAndNamesTheFlag() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      OperatorProcess second =
          start(Map.of(), "--metrics-bind-address=127.0.0.1:" + taken.getLocalPort());
      OperatorProcess withoutFiles =
          start(Map.of(), ON, "--metrics-cert-path=" + home.resolve("none"));
      assertThat(List.of(second.awaitExit(), withoutFiles.awaitExit())).containsOnly(1);
      assertThat(second.log()).endsWith("Address already in use (--metrics-bind-address)\n");
      assertThat(withoutFiles.log()).endsWith("there is no such file (--metrics-cert-path)\n");
    }
  }

  private long reviews() {
    return account.requests().stream()
        .filter(request -> request.resource().contains("reviews"))
        .count();
  }

  private static String address(OperatorProcess process) {
    return fromLog(process, "Serving metrics on ([\\d.:]+)");
  }

  private static Set<String> find(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private HttpResponse<String> get(String url, String token) {
    var request = HttpRequest.newBuilder(URI.create(url));
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      return HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .sslContext(Programs.trusting(ca.certificate()))
          .build()
          .send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
