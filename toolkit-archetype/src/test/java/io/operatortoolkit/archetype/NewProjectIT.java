package io.operatortoolkit.archetype;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.operatortoolkit.harness.Image;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.harness.PodSecurity;
import io.operatortoolkit.harness.Registry;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Does what a new user does, outside this build and with only what it would install. */
@ExtendWith(ControlPlaneExtension.class)
class NewProjectIT {
  @TempDir Path scratch;

  @Test
  void theReadmesCommandMakesAProjectThatPassesAndWhoseImageRuns(ControlPlane plane)
      throws IOException {
    var project = new NewProject(scratch);
    assertThat(project.file(".gitignore")).exists();

    assertThat(
            project.maven(
                "verify",
                "jib:buildTar",
                "-Djib.from.image=tar://" + BaseImages.withOneFile(scratch)))
        .contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0");

    plane.installCrds(project.file("config/crd"));
    plane.kubectl("apply", "-k", project.file("config").toString());
    Deployment deployment =
        plane
            .client()
            .apps()
            .deployments()
            .inNamespace("shop-operator-system")
            .withName("shop-operator")
            .require();
    Image image = Image.unpack(project.file("target/jib-image.tar"), scratch);
    assertThat(PodSecurity.objectionsTo(plane, deployment)).isEmpty();
    assertThat(image.misfits(deployment)).isEmpty();
    assertThat(image.file("/from-the-base")).exists();

    Account account = plane.account("shop-operator-system", "shop-operator");
    var variables = Map.of("KUBECONFIG", account.kubeconfig().toString());
    try (var operator =
        image.start(variables, scratch, "--leader-elect", OperatorProcess.PROBES_ON_LOOPBACK)) {
      operator.awaitReady();
      plane.kubectl("apply", "-f", project.file("config/samples").toString());
      plane.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "shop/sample");
    }
    assertThat(account.requests()).noneMatch(request -> request.code() == 403);
    try (var help =
        OperatorProcess.start(
            List.of("-jar", project.file("target/shop-operator.jar").toString(), "--help"),
            Map.of(),
            scratch)) {
      assertThat(help.awaitExit()).as(help.log()).isZero();
    }
  }

  @Test
  @Tag("slow")
  void oneNameGivesAmd64AndArm64EachAnImageOnItsOwnBase() throws IOException {
    var project = new NewProject(scratch);
    List<String> architectures = List.of("amd64", "arm64");
    try (var registry = new Registry(scratch)) {
      String name = registry.name("shop-operator:1");
      project.maven(
          "compile",
          "jib:build@multi-arch",
          "-Dimage=" + name,
          "-Djib.from.image=" + registry.pushBase(architectures),
          "-Djib.allowInsecureRegistries=true",
          "-Djib.useOnlyProjectCache=true");

      for (String architecture : architectures) {
        Image image = registry.pull(name, architecture);
        assertThat(image.file("/").toFile().list())
            .containsExactlyInAnyOrder("app", "base-for-" + architecture);
        assertThat(image.nativeFiles()).isEmpty();
        try (var help = image.start(Map.of(), scratch, "--help")) {
          assertThat(help.awaitExit()).as(help.log()).isZero();
        }
      }
    }
  }

  @Test
  void theExamplesBuildForTheSameArchitecturesInTheSameWay() throws IOException {
    assertThat(multiArchExecution("../examples/pom.xml"))
        .isEqualToIgnoringWhitespace(
            multiArchExecution("src/main/resources/archetype-resources/pom.xml"));
  }

  private static String multiArchExecution(String pom) throws IOException {
    String text = Files.readString(Path.of(pom));
    int start = text.indexOf("<id>multi-arch</id>");
    return text.substring(start, text.indexOf("</execution>", start));
  }
}
