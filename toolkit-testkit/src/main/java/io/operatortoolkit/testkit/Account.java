package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A service account with a real token: its permissions, its clients, and the requests it made.
 *
 * <p>Verbs are written like {@code "get,list,watch"}, and resources as kubectl spells them: {@code
 * "configmaps"}, {@code "deployments.apps"}, {@code "widgets.example.com/status"}, or {@code "*.*"}
 * for all. Every change of permissions returns once the API server honours it.
 */
public final class Account {
  private static final Duration TOKEN_LIFETIME = Duration.ofDays(30);

  private final ControlPlane plane;
  private final String namespace;
  private final String name;
  private final Permissions permissions;
  private final AuditLog audit;
  private final Cleanup cleanup = new Cleanup();
  private final Map<Endpoint, Path> kubeconfigs = new HashMap<>();
  private volatile String token;
  private volatile String uid;
  private @Nullable KubernetesClient client;

  Account(ControlPlane plane, String namespace, String name, String uid) {
    this.uid = uid;
    this.plane = plane;
    this.namespace = namespace;
    this.name = name;
    this.permissions = new Permissions(plane.client(), namespace, name, username());
    this.audit = new AuditLog(plane.auditFile(), username());
    this.token = newToken();
  }

  /** The namespace of the service account, which is also the default one of its clients. */
  public String namespace() {
    return namespace;
  }

  /** The name of the service account. */
  public String name() {
    return name;
  }

  /** The name that the API server knows it by: {@code system:serviceaccount:namespace:name}. */
  public String username() {
    return "system:serviceaccount:" + namespace + ":" + name;
  }

  /** Its bearer token. */
  public String token() {
    return token;
  }

  /** Allows the verbs on the resources in the account's own namespace. */
  public Account grant(String verbs, String... resources) {
    return grantIn(namespace, verbs, resources);
  }

  /** Adds the rules in the account's own namespace. */
  public Account grant(List<PolicyRule> rules) {
    permissions.grant(namespace, rules);
    return this;
  }

  /** Allows the verbs on the resources in the given namespace. */
  public Account grantIn(String namespace, String verbs, String... resources) {
    permissions.grant(namespace, Permissions.rules(verbs, resources));
    return this;
  }

  /** Allows the verbs on the resources in the whole cluster. */
  public Account grantClusterWide(String verbs, String... resources) {
    return grantClusterWide(Permissions.rules(verbs, resources));
  }

  /** Adds the rules in the whole cluster. */
  public Account grantClusterWide(List<PolicyRule> rules) {
    permissions.grant(Permissions.CLUSTER, rules);
    return this;
  }

  /**
   * Takes back verbs on resources, wherever they were granted. Open watches carry on, as they do on
   * any cluster.
   *
   * @throws IllegalArgumentException if one was not granted by that verb and resource name
   */
  public Account revoke(String verbs, String... resources) {
    permissions.revoke(Permissions.rules(verbs, resources));
    return this;
  }

  /** The account's client. It is the same on each call, and the kit closes it. */
  public synchronized KubernetesClient client() {
    if (client == null) {
      client = Endpoint.client(config());
      cleanup.add(client::close);
    }
    return client;
  }

  /** A new configuration, for building a client of your own. */
  public Config config() {
    return config(plane.endpoint());
  }

  Config config(Endpoint endpoint) {
    Config config = endpoint.config(token, namespace);
    config.setOauthTokenProvider(this::token);
    return config;
  }

  /** A kubeconfig file with the account's token and namespace. */
  public Path kubeconfig() {
    return kubeconfig(plane.endpoint());
  }

  synchronized Path kubeconfig(Endpoint endpoint) {
    return kubeconfigs.computeIfAbsent(
        endpoint,
        e -> e.writeKubeconfig(plane.workspace().uniqueFile(".kubeconfig"), token, namespace));
  }

  /**
   * The requests that reached the API server as this account, oldest first, since the kit first
   * gave out the account or since {@link #clearRequests}. Every request that the server has begun
   * to act on is there. One that has had no reply in five seconds has the code 0.
   */
  public List<ApiRequest> requests() {
    return audit.requests();
  }

  /** Those of {@link #requests} that are writes, refused ones included. */
  public List<ApiRequest> writes() {
    return requests().stream().filter(ApiRequest::isWrite).toList();
  }

  /** Sets a mark: {@link #requests} forgets all that the server has received so far. */
  public void clearRequests() {
    audit.clear();
  }

  /**
   * Gives the account a new token, and returns once the server refuses the old one, which can take
   * ten seconds. The account's kubeconfig files are rewritten, and its clients and configurations
   * move to the new token. The service account is created anew for this, so its UID changes.
   */
  public void rotateToken() {
    String old = token;
    replaceServiceAccount();
    Poll.until("the old token of " + username() + " is refused", () -> !isAccepted(old));
  }

  private synchronized void replaceServiceAccount() {
    var resource = plane.client().serviceAccounts().inNamespace(namespace).withName(name);
    ServiceAccount copy = resource.require();
    copy.getMetadata().setUid(null);
    copy.getMetadata().setResourceVersion(null);
    resource.delete();
    uid =
        plane.client().resource(copy).createOr(taken -> resource.require()).getMetadata().getUid();
    token = newToken();
    kubeconfigs.forEach((endpoint, file) -> endpoint.writeKubeconfig(file, token, namespace));
  }

  String uid() {
    return uid;
  }

  /**
   * The server checks tokens against a cache, which may still hold an older account of this name.
   */
  private String newToken() {
    String issued = requestToken();

    Poll.until("the token of " + username() + " is accepted", () -> isAccepted(issued));
    return issued;
  }

  private boolean isAccepted(String candidate) {
    var review = new TokenReviewBuilder().withNewSpec().withToken(candidate).endSpec().build();
    return Boolean.TRUE.equals(
        plane.client().tokenReviews().create(review).getStatus().getAuthenticated());
  }

  private String requestToken() {
    var request =
        new TokenRequestBuilder()
            .withNewSpec()
            .withExpirationSeconds(TOKEN_LIFETIME.toSeconds())
            .endSpec()
            .build();
    return plane
        .client()
        .serviceAccounts()
        .inNamespace(namespace)
        .withName(name)
        .tokenRequest(request)
        .getStatus()
        .getToken();
  }

  void closeClients() {
    cleanup.close();
  }

  void deletePermissions() {
    permissions.deleteAll();
  }

  @Override
  public String toString() {
    return username();
  }
}
