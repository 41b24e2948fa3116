package io.operatortoolkit.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.harness.Installation;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.testkit.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Checks that Moat converges on many Deployments in a heap of 64 MiB, and fails if it does not. Run
 * it from the repository's root. It takes the number of Deployments; the default is 5,000.
 */
public final class MoatScale {
  private static final Map<String, String> MOAT = Map.of("app.kubernetes.io/name", "moat");
  private static final String ANNOTATION = "moat.arxignis.com/config-hash";
  private static final String HASH =
      "5698be33da505cc4ef60352946f9f8dc4ab47f175d466b242d372b30e777c46e";

  private MoatScale() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    int count = args.length == 0 ? 5000 : Integer.parseInt(args[0]);
    try (ControlPlane plane = ControlPlane.start();
        Installation moat = Installation.of(plane, Path.of("examples/moat"))) {
      KubernetesClient client = plane.newNamespace().client();
      System.out.printf("Creating %,d Deployments%n", count);
      client
          .resource(
              new ConfigMapBuilder()
                  .withNewMetadata()
                  .withName("moat")
                  .withLabels(MOAT)
                  .endMetadata()
                  .addToData("config.yaml", "mode: block\n")
                  .build())
          .create();
      IntStream.range(0, count).parallel().forEach(i -> client.resource(deployment(i)).create());
      Deployment first = client.apps().deployments().withName("moat-0").require();
      System.out.printf(
          "The server sends one as %,d bytes of JSON%n",
          client.getKubernetesSerialization().asJson(first).length());

      long start = System.nanoTime();
      // The Deployment's options make an OutOfMemoryError end the process, and so this check.
      OperatorProcess operator = moat.start(List.of("-Xmx64m"));
      operator.await(
          "all have rolled",
          Duration.ofMinutes(30),
          () -> {
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
            return operator.log().lines().filter(line -> line.contains("Rolling")).count() >= count;
          });
      double seconds = (System.nanoTime() - start) / 1e9;

      long annotated = countAnnotated(client);
      if (annotated != count) {
        throw new IllegalStateException(annotated + " of " + count + " Deployments have the hash");
      }
      operator.awaitReady();
      System.out.printf("All have the hash, %.1f s after launch, with -Xmx64m%n", seconds);
      System.out.println("Requests on Deployments: " + requests(moat));
      Path status = Path.of("/proc", Long.toString(operator.pid()), "status");
      if (Files.exists(status)) {
        Files.readAllLines(status).stream()
            .filter(line -> line.startsWith("VmHWM:"))
            .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
            .forEach(
                mebibytes -> System.out.println("Peak resident memory: " + mebibytes + " MiB"));
      }
    }
  }

  private static Deployment deployment(int number) {
    String name = "moat-" + number;
    List<EnvVar> settings =
        IntStream.range(0, 6)
            .mapToObj(
                i ->
                    new EnvVar(
                        "MOAT_UPSTREAM_" + i, "http://backend-" + (number * 7 + i) + ":8080", null))
            .toList();
    return new DeploymentBuilder()
        .withNewMetadata()
        .withName(name)
        .withLabels(MOAT)
        .endMetadata()
        .withNewSpec()
        .withReplicas(0)
        .withNewSelector()
        .addToMatchLabels("app", name)
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .addToLabels("app", name)
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("moat")
        .withImage("moat:1")
        .withEnv(settings)
        .endContainer()
        .endSpec()
        .endTemplate()
        .endSpec()
        .build();
  }

  private static long countAnnotated(KubernetesClient client) {
    long annotated = 0;
    var page = new ListOptionsBuilder().withLimit(500L);
    do {
      DeploymentList list = client.apps().deployments().list(page.build());
      annotated +=
          list.getItems().stream()
              .map(deployment -> deployment.getSpec().getTemplate().getMetadata().getAnnotations())
              .filter(annotations -> HASH.equals(annotations.get(ANNOTATION)))
              .count();
      page.withContinue(list.getMetadata().getContinue());
    } while (page.hasContinue() && !page.getContinue().isEmpty());
    return annotated;
  }

  /** Counted by verb and status code. */
  private static Map<String, Long> requests(Installation moat) {
    return moat.account().requests().stream()
        .filter(request -> request.resource().equals("deployments"))
        .collect(
            Collectors.groupingBy(
                request -> request.verb() + " " + request.code(),
                TreeMap::new,
                Collectors.counting()));
  }
}
