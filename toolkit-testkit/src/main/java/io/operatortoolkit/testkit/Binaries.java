package io.operatortoolkit.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The paths of the programs that a control plane needs.
 *
 * @param etcd {@code etcd}
 * @param apiServer {@code kube-apiserver}
 * @param controllerManager {@code kube-controller-manager}
 * @param kubectl {@code kubectl}
 */
public record Binaries(Path etcd, Path apiServer, Path controllerManager, Path kubectl) {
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
