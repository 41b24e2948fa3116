package io.operatortoolkit.controller;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.Query;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Questions that many operators ask. Whether a kind is served is {@link CarefulClient#serves}. A
 * request that fails throws: it is never taken for a no.
 */
public final class Lookups {
  private static final Pattern VERSION = Pattern.compile("v?(\\d{1,6})\\.(\\d{1,6})(\\D.*)?");
  private static final int NAMED = 5;

  private Lookups() {}

  /**
   * The one cached object that the query selects, such as an operator's cluster-wide settings.
   *
   * @throws IllegalStateException if there is none, or several, which it names
   */
  public static <T extends HasMetadata> T single(ClusterAccess cluster, Query<T> query) {
    return theOne(cluster.list(query), query);
  }

  /** Like {@link #single}, from the API server. */
  public static <T extends HasMetadata> T singleLive(CarefulClient client, Query<T> query) {
    return theOne(client.listLive(query), query);
  }

  /**
   * The object that the query names: from the cache, or after a miss from the API server. An object
   * that the cache does not select wakes nobody when it changes.
   */
  public static <T extends HasMetadata> Optional<T> getOrLive(
      ClusterAccess cluster, Query<T> query) {
    return cluster.get(query).or(() -> cluster.getLive(query));
  }

  /**
   * Whether a CRD is installed and not being deleted. It needs {@code get} on that CRD.
   *
   * @param name such as {@code certificates.cert-manager.io}
   */
  public static boolean crdExists(CarefulClient client, String name) {
    return client
        .getLive(
            Query.of("apiextensions.k8s.io/v1", "CustomResourceDefinition")
                .named(name)
                .metadataOnly())
        .filter(crd -> !crd.isMarkedForDeletion())
        .isPresent();
  }

  /** Asks the API server which release of Kubernetes it is. */
  public static ServerVersion serverVersion(KubernetesClient client) {
    return parse(client.getKubernetesVersion().getGitVersion());
  }

  /** The separate fields of the reply are no use: managed clusters put {@code 34+} there. */
  static ServerVersion parse(String text) {
    Matcher parts = VERSION.matcher(text);
    if (!parts.matches()) {
      throw new IllegalStateException(
          "The API server's version \"" + text + "\" does not look like v1.34.1");
    }
    return new ServerVersion(
        Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), text);
  }

  private static <T extends HasMetadata> T theOne(List<T> found, Query<T> query) {
    if (found.size() == 1) {
      return found.get(0);
    }
    throw new IllegalStateException(
        "There must be exactly one %s, but there %s"
            .formatted(
                query,
                found.isEmpty()
                    ? "is none: create it"
                    : found.stream()
                        .limit(NAMED)
                        .map(object -> ObjectKey.of(object).toString())
                        .collect(
                            joining(
                                ", ",
                                "are " + found.size() + ": ",
                                found.size() > NAMED ? ", ..." : ""))));
  }

  /**
   * A release of Kubernetes.
   *
   * @param major 1 in {@code v1.34.1}
   * @param minor 34 in {@code v1.34.1}
   * @param text as the server gives it, with any vendor's suffix
   */
  public record ServerVersion(int major, int minor, String text) {
    /** Whether it is that release or a later one. */
    public boolean isAtLeast(int wantedMajor, int wantedMinor) {
      return major == wantedMajor ? minor >= wantedMinor : major > wantedMajor;
    }
  }
}
