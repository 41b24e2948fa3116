package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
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
    cleanup.add(() -> plane.client().namespaces().withName(name).delete());
    cleanup.add(() -> plane.removeAccounts(name));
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
