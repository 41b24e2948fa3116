package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A namespace for one test. Closing it closes its clients and starts its deletion. */
public final class TestNamespace implements AutoCloseable {
  private final ControlPlane plane;
  private final String name;
  private final Cleanup cleanup = new Cleanup();
  private @Nullable KubernetesClient client;

  TestNamespace(ControlPlane plane) {
    this.plane = plane;
    this.name =
        plane
            .client()
            .resource(
                new NamespaceBuilder()
                    .withNewMetadata()
                    .withGenerateName("test-")
                    .endMetadata()
                    .build())
            .create()
            .getMetadata()
            .getName();
    // Pods are refused until this exists, and its controller may be a moment late.
    plane.ensureServiceAccount(name, "default");
    cleanup.add(() -> plane.deleteNamespace(name));
  }

  /** The namespace's name. */
  public String name() {
    return name;
  }

  /** A client that may do anything, with this as its default namespace. The kit closes it. */
  public synchronized KubernetesClient client() {
    if (client == null) {
      client = plane.newAdminClient(name);
      cleanup.add(client::close);
    }
    return client;
  }

  /** The service account of that name here, created without permissions if it does not exist. */
  public Account account(String name) {
    return plane.account(this.name, name);
  }

  /** Starts a fault proxy, which is closed with this namespace. */
  public FaultProxy newProxy() {
    FaultProxy proxy = plane.newProxy();
    cleanup.add(proxy::close);
    return proxy;
  }

  /** As {@link ControlPlane#keepPodsFailing}, for pods here and while this namespace is open. */
  public Fault keepPodsFailing(Predicate<Pod> filter) {
    return liftOnClose(plane.keepPodsFailing(pod -> isHere(pod) && filter.test(pod)));
  }

  /**
   * As {@link ControlPlane#keepPodsTerminating}, for pods here and while this namespace is open.
   */
  public Fault keepPodsTerminating(Predicate<Pod> filter) {
    return liftOnClose(plane.keepPodsTerminating(pod -> isHere(pod) && filter.test(pod)));
  }

  private boolean isHere(Pod pod) {
    return name.equals(pod.getMetadata().getNamespace());
  }

  private Fault liftOnClose(Fault fault) {
    cleanup.add(fault::lift);
    return fault;
  }

  /** Does not wait until the namespace is gone, which takes Kubernetes five seconds or more. */
  @Override
  public void close() {
    cleanup.close();
  }

  /** The namespace's name. */
  @Override
  public String toString() {
    return name;
  }
}
