package io.operatortoolkit.testkit.internal.plane;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.operatortoolkit.testkit.internal.binaries.BinaryPaths;
import io.operatortoolkit.testkit.internal.binaries.KubernetesVersion;
import io.operatortoolkit.testkit.internal.host.ChildProcess;
import io.operatortoolkit.testkit.internal.host.Disk;
import io.operatortoolkit.testkit.internal.host.Port;
import io.operatortoolkit.testkit.internal.host.Workspace;
import io.operatortoolkit.testkit.internal.support.Poll;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The processes of a control plane, with their flags, ports and keys. */
public final class Servers implements AutoCloseable {
  // These are the names in 1.25. Later versions have others, and keep these as aliases.
  private static final String CONTROLLERS =
      "garbagecollector,namespace,serviceaccount,deployment,replicaset,statefulset,daemonset,job,"
          + "pvc-protection,pv-protection,clusterrole-aggregation,ttl-after-finished";

  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules:
      - level: Metadata
        userGroups: ["system:serviceaccounts"]
      """;

  // Only Go's tuning is inherited: ETCD_* and proxy variables would change what the servers do.
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "GOGC",
          System.getenv().getOrDefault("GOGC", "200"),
          "GOMAXPROCS",
          System.getenv().getOrDefault("GOMAXPROCS", ""),
          "ETCD_UNSAFE_NO_FSYNC",
          "true",
          "ETCD_UNSUPPORTED_ARCH",
          "arm64");

  private final BinaryPaths binaries;
  private final Workspace workspace;
  private final List<String> apiServerFlags = new ArrayList<>();
  private final Port etcdPort = Port.reserve();
  private final Port peerPort = Port.reserve();
  private final Port apiPort = Port.reserve();
  private final String adminToken = UUID.randomUUID().toString();
  private final Map<Path, ChildProcess> running = new LinkedHashMap<>();
  private final Set<String> controllers = new LinkedHashSet<>(List.of(CONTROLLERS));
  private @Nullable SSLContext tls;

  public Servers(BinaryPaths binaries, Workspace workspace, List<String> apiServerFlags) {
    this.apiServerFlags.addAll(apiServerFlags);
    this.binaries = binaries;
    this.workspace = workspace;
  }

  public synchronized void start() {
    Path apiServer = binaries.apiServer();
    KubernetesVersion.reportedBy(apiServer)
        .ifPresent(version -> version.checkSupported(apiServer.toString()));
    startEtcd();
    apiServerFlags.addAll(0, featureGates());
    Disk.write(workspace.file("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    Disk.write(workspace.file("audit-policy.yaml"), AUDIT_POLICY);
    startApiServer();
  }

  /**
   * etcd 3.4.16 cannot serve streaming lists, and with them on, a watch without a version fails
   * too. Kubernetes 1.25 needs a gate to let a claim get its class after its creation. A server
   * refuses a gate that it does not have yet or has locked, and its help lists the others.
   */
  private List<String> featureGates() {
    String help =
        ChildProcess.outputOf(List.of(binaries.apiServer().toString(), "--help")).orElse("");
    return Stream.of("WatchList=false", "RetroactiveDefaultStorageClass=true")
        .filter(gate -> help.contains(gate.replaceFirst("=.*", "=true|false")))
        .map(gate -> "--feature-gates=" + gate)
        .toList();
  }

  private void startEtcd() {
    String peer = peerPort.url("http");
    launch(
        binaries.etcd(),
        "--data-dir=" + etcdData(),
        "--listen-client-urls=" + etcdPort.url("http"),
        "--advertise-client-urls=" + etcdPort.url("http"),
        "--listen-peer-urls=" + peer,
        "--initial-advertise-peer-urls=" + peer,
        "--initial-cluster=default=" + peer,
        // A lone member waits for an election timeout before it elects itself.
        "--election-timeout=500");
  }

  /** Copies etcd's data to a new directory, and returns it. The API server must be stopped. */
  public synchronized Path saveEtcd() {
    Path copy = workspace.uniqueFile(".etcd");
    whileEtcdIsStopped(() -> Disk.copyTree(etcdData(), copy));
    return copy;
  }

  /** Replaces etcd's data with a saved copy. The API server must be stopped. */
  public synchronized void restoreEtcd(Path copy) {
    whileEtcdIsStopped(
        () -> {
          Disk.deleteTree(etcdData());
          Disk.copyTree(copy, etcdData());
        });
  }

  private void whileEtcdIsStopped(Runnable action) {
    checkOpen();
    stop(binaries.etcd());
    try {
      action.run();
    } finally {
      startEtcd();
    }
  }

  private void checkOpen() {
    if (!running.containsKey(binaries.etcd())) {
      throw new IllegalStateException("The control plane is closed");
    }
  }

  private Path etcdData() {
    return workspace.file("etcd");
  }

  /** Starts the API server and then the controller manager, unless they are running. */
  synchronized void startApiServer() {
    checkOpen();
    if (!isApiServerRunning()) {
      launchApiServer();
    }
    if (!running.containsKey(binaries.controllerManager())) {
      restartControllerManager();
    }
  }

  private void launchApiServer() {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--etcd-servers=" + etcdPort.url("http"),
                "--bind-address=" + Port.HOST,
                "--advertise-address=" + Port.HOST,
                "--secure-port=" + apiPort.number(),
                "--cert-dir=" + workspace.directory(),
                "--endpoint-reconciler-type=none",
                // Cluster IPs are loopback addresses, so a webhook can be reached through its
                // Service.
                "--service-cluster-ip-range=127.1.0.0/16",
                "--token-auth-file=" + workspace.file("tokens.csv"),
                "--authorization-mode=RBAC",
                "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                "--service-account-issuer=https://kubernetes.default.svc",
                // The server makes this key for TLS before it reads these two flags.
                "--service-account-key-file=" + keyFile(),
                "--service-account-signing-key-file=" + keyFile(),
                "--audit-policy-file=" + workspace.file("audit-policy.yaml"),
                "--audit-log-path=" + auditFile(),
                "--audit-log-mode=blocking",
                // In megabytes. The log must never be rotated, and 0 would mean 100.
                "--audit-log-maxsize=1000000",
                "--allow-privileged=true",
                "--profiling=false"));
    flags.addAll(apiServerFlags);
    launch(binaries.apiServer(), flags.toArray(String[]::new));
    try {
      awaitReady();
    } catch (RuntimeException e) {
      stopApiServer();
      throw e;
    }
    endpoint().writeKubeconfig(adminKubeconfig(), adminToken, "default");
  }

  private void awaitReady() {
    // The server makes its own certificate, and writes the key after it.
    await("kube-apiserver has a certificate", () -> Files.exists(keyFile()));
    Config once =
        new ConfigBuilder(endpoint().config(adminToken, "default"))
            .withRequestRetryBackoffLimit(0)
            .build();
    try (KubernetesClient client = Endpoint.client(once)) {
      await("kube-apiserver is ready", () -> client.raw("/readyz") != null);
    }
  }

  private void await(String what, BooleanSupplier condition) {
    Poll.until(
        what,
        () -> {
          checkAlive();
          return condition.getAsBoolean();
        });
  }

  /** Also stops the controller manager, which would otherwise reconnect after a long backoff. */
  public synchronized void stopApiServer() {
    stopControllerManager();
    stop(binaries.apiServer());
  }

  synchronized void stopControllerManager() {
    stop(binaries.controllerManager());
  }

  /** Runs a further controller from now on. */
  public synchronized void addController(String name) {
    if (controllers.add(name) && running.containsKey(binaries.controllerManager())) {
      restartControllerManager();
    }
  }

  /** Does not wait: controllers catch up with whatever happened before they started. */
  synchronized void restartControllerManager() {
    stopControllerManager();
    launch(
        binaries.controllerManager(),
        "--kubeconfig=" + adminKubeconfig(),
        "--controllers=" + String.join(",", controllers),
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=1000",
        "--kube-api-burst=2000");
  }

  /** Throws if a server that should be running has exited. */
  synchronized void checkAlive() {
    running.values().forEach(ChildProcess::checkAlive);
  }

  public Endpoint endpoint() {
    return new Endpoint(apiPort.url("https"), Disk.read(workspace.file("apiserver.crt")));
  }

  public int apiPort() {
    return apiPort.number();
  }

  public synchronized boolean isApiServerRunning() {
    return running.containsKey(binaries.apiServer());
  }

  /** Presents the API server's certificate, and trusts it. */
  public synchronized SSLContext tls() {
    if (tls == null) {
      Config identity =
          new ConfigBuilder(endpoint().config(adminToken, "default"))
              .withClientCertFile(workspace.file("apiserver.crt").toString())
              .withClientKeyFile(keyFile().toString())
              .withClientKeyAlgo("RSA")
              .build();
      try {
        tls = SSLUtils.sslContext(identity);
      } catch (GeneralSecurityException | IOException e) {
        throw new IllegalStateException("Cannot load the API server's certificate: " + e, e);
      }
    }
    return tls;
  }

  private Path keyFile() {
    return workspace.file("apiserver.key");
  }

  public Path auditFile() {
    return workspace.file("audit.log");
  }

  public Path adminKubeconfig() {
    return workspace.file("admin.kubeconfig");
  }

  public String adminToken() {
    return adminToken;
  }

  private void launch(Path program, String... flags) {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(List.of(flags));
    Path log = workspace.file(program.getFileName() + ".log");
    running.put(program, new ChildProcess(command, ENVIRONMENT, log));
  }

  private void stop(Path program) {
    ChildProcess process = running.remove(program);
    if (process != null) {
      process.close();
    }
  }

  @Override
  public synchronized void close() {
    stopApiServer();
    stop(binaries.etcd());
    List.of(etcdPort, peerPort, apiPort).forEach(Port::close);
  }
}
