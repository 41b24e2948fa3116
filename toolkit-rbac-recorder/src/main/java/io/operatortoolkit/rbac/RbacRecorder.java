package io.operatortoolkit.rbac;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records the permissions that an operator's requests need, whatever the server answers. Only the
 * clients made here are recorded, with all that are derived from them. Thread-safe.
 *
 * <p>JUnit tests get one from {@link RbacExtension}.
 */
public final class RbacRecorder {
  private final Set<Sighting> sightings = new HashSet<>();
  private final List<String> runningTests = new ArrayList<>();
  private @Nullable String failure;

  /** A recorder that has seen nothing yet. */
  public RbacRecorder() {}

  /**
   * A recorded client for the operator. The caller closes it.
   *
   * @param operator the operator's connection. Its namespace counts as the operator's own, so tests
   *     must keep the objects that the operator manages in another.
   * @param admin the test's own client, which may read everything. The recorder reads an object
   *     through it before the operator changes it, to see whether its owners change, and looks up
   *     the plurals of owners and the roles that are bound. It never writes.
   */
  public KubernetesClient client(Config operator, KubernetesClient admin) {
    Interceptor interceptor = interceptor(operator, admin);
    return new KubernetesClientBuilder()
        .withConfig(operator)
        .withHttpClientBuilderConsumer(
            http -> http.addOrReplaceInterceptor(RbacRecorder.class.getName(), interceptor))
        .build();
  }

  /**
   * What {@link #client} adds to its client, for one that you build yourself: add it in {@link
   * KubernetesClientBuilder#withHttpClientBuilderConsumer}.
   */
  public Interceptor interceptor(Config operator, KubernetesClient admin) {
    return new RecordingInterceptor(
        this, Objects.requireNonNull(operator, "operator"), Objects.requireNonNull(admin, "admin"));
  }

  /**
   * Starts a proxy for an operator that runs in another process, with the parameters of {@link
   * #client}. The operator acts as the user in {@code operator}. The caller closes the proxy.
   */
  public RecordingProxy proxy(Config operator, KubernetesClient admin) {
    // Retries and the user agent, which names the default field manager, are left to the operator.
    Config passive =
        new ConfigBuilder(operator).withRequestRetryBackoffLimit(0).withHttp2Disable(true).build();
    passive.setUserAgent("");
    return new RecordingProxy(client(passive, admin));
  }

  /**
   * The roles for all that was recorded so far.
   *
   * @throws IllegalStateException if the test's own client was refused a read
   */
  public synchronized RbacManifest manifest(RoleLayout layout) {
    requireIntact();
    return RbacManifest.of(layout, sightings);
  }

  synchronized void add(Need need) {
    for (String test : runningTests.isEmpty() ? List.of("") : runningTests) {
      sightings.add(new Sighting(need, test));
    }
  }

  synchronized void fail(String problem) {
    failure = failure == null ? problem : failure;
  }

  synchronized void begin(String test) {
    runningTests.add(test);
  }

  synchronized void end(String test) {
    runningTests.remove(test);
  }

  synchronized Set<Sighting> sightings() {
    requireIntact();
    return Set.copyOf(sightings);
  }

  private void requireIntact() {
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
  }
}
