package io.operatortoolkit.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The paths of the programs that a control plane needs. */
public final class Binaries {
  private final Path etcd;
  private final Path apiServer;
  private final Path controllerManager;
  private final Path kubectl;

  Binaries(Path etcd, Path apiServer, Path controllerManager, Path kubectl) {
    this.etcd = etcd;
    this.apiServer = apiServer;
    this.controllerManager = controllerManager;
    this.kubectl = kubectl;
  }

  /** The path of {@code etcd}. */
  public Path etcd() {
    return etcd;
  }

  /** The path of {@code kube-apiserver}. */
  public Path apiServer() {
    return apiServer;
  }

  /** The path of {@code kube-controller-manager}. */
  public Path controllerManager() {
    return controllerManager;
  }

  /** The path of {@code kubectl}. */
  public Path kubectl() {
    return kubectl;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Binaries that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(etcd, apiServer, controllerManager, kubectl);
  }

  @Override
  public String toString() {
    return parts().toString();
  }

  /**
   * Looks for each program in {@code KUBEBUILDER_ASSETS}, the kit's cache and {@code PATH}. If one
   * is missing, fills the cache: from conda-forge with an installed micromamba, mamba or conda, or
   * else from the official releases. Progress goes to standard error.
   *
   * @throws IllegalStateException if all that fails, saying what was tried and what to do
   */
  public static Binaries find() {
    Map<String, String> environment = System.getenv();
    Consumer<String> progress = line -> System.err.println("[testkit] " + line);
    List<Installer> installers =
        List.of(new CondaInstaller(environment), ReleaseInstaller.official(Platform.current()));
    return new BinarySearch(environment, installers, progress).find();
  }
}
