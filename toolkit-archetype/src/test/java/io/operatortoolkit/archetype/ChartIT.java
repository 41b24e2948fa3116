package io.operatortoolkit.archetype;

import static io.operatortoolkit.archetype.NewProject.SOURCES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.harness.PodSecurity;
import io.operatortoolkit.harness.Tool;
import io.operatortoolkit.harness.Wait;
import io.operatortoolkit.testkit.Binaries;
import io.operatortoolkit.testkit.ControlPlane;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Installs a new project's chart with the real Helm, and runs the operator as the chart says. */
@Tag("slow")
class ChartIT {
  private static final Map<String, String> HELLO = Map.of("text", "Hello");
  private static final Map<String, String> BLANK = Map.of("text", " ");

  @TempDir Path scratch;
  private ControlPlane plane;
  private NewProject project;

  @BeforeEach
  void startAClusterWithNoCrd() {
    plane = ControlPlane.start();
  }

  @AfterEach
  void stopIt() {
    plane.close();
  }

  private void build(String... properties) throws IOException {
    project = new NewProject(scratch, properties);
    project.maven("package", "-Dmaven.test.skip");
  }

  private Release release(int helm, String namespace) {
    Path program =
        helm == 3 ? Binaries.program("helm", "kubernetes-helm=3.19.0") : Tool.HELM.path();
    var release = new Release(program, plane, project, namespace);
    assertThat(release.helm("version", "--short"))
        .as(program.toString())
        .contains("v" + helm + ".");
    return release;
  }

  private Shops shopsIn(String namespace) {
    plane.kubectl("create", "namespace", namespace);
    return new Shops(plane.client(), namespace);
  }

  private static void reconcile(OperatorProcess operator, Shops shops, String name) {
    shops.create("v1", name, HELLO);
    operator.await("it reconciles " + name, () -> shops.data(name).equals(HELLO));
  }

  private boolean may(Release release, String verb, String resource, String namespace) {
    try {
      String user = "--as=" + release.account().username();
      return plane
          .kubectl("auth", "can-i", verb, resource, "-n", namespace, user)
          .startsWith("yes");
    } catch (IllegalStateException no) {
      return false;
    }
  }

  private void awaitPermission(Release release, String verb, String resource, String namespace) {
    Wait.until(
        "it may " + verb + " " + resource,
        Wait.PATIENCE,
        () -> may(release, verb, resource, namespace));
  }

  @Test
  void anUpgradeUpdatesWhatWasGeneratedAndAnUninstallKeepsTheObjects() throws IOException {
    build("-Dwebhook=true");
    installUpgradeAndUninstall(new Release(Tool.HELM.path(), plane, project, "ops"));
  }

  @Test
  void soItIsOnHelm3() throws IOException {
    build("-Dwebhook=true");
    installUpgradeAndUninstall(release(3, "ops"));
  }

  private void installUpgradeAndUninstall(Release release) throws IOException {
    var shops = new Shops(plane.client(), "default");
    release.install();
    try (var operator = release.start()) {
      reconcile(operator, shops, "kept");
      assertThatThrownBy(() -> shops.create("v1", "blank", BLANK))
          .hasMessageContaining("spec.text");
    }
    String uid = shops.named("v1", "kept").require().getMetadata().getUid();
    List<String> bundles = release.caBundles();

    // The operator is down, so it cannot put back what the upgrade might take away.
    project.replace(
        "config/crd/shops.example.com-v1.yml",
        " text:\n",
        " text:\n                description: \"Not a {{ template }}\"\n");
    project.replace("config/rbac/roles.yaml", "resources: [events]", "resources: [events, pods]");
    project.replace("config/webhooks.yaml", "\"Fail\"", "\"Ignore\"");
    release.install();

    assertThat(plane.kubectl("get", "crd", "-o", "json")).contains("Not a {{ template }}");
    assertThat(plane.kubectl("get", "validatingwebhookconfigurations", "-o", "json"))
        .contains("Ignore");
    awaitPermission(release, "create", "pods", "default");
    assertThat(release.caBundles()).hasSize(2).isEqualTo(bundles);

    release.helm("uninstall", "shop");

    assertThat(
            plane.kubectl(
                "get",
                "mutatingwebhookconfigurations,validatingwebhookconfigurations",
                "-o",
                "name"))
        .isEmpty();
    assertThat(plane.client().apiextensions().v1().customResourceDefinitions().list().getItems())
        .singleElement()
        .matches(crd -> !crd.isMarkedForDeletion());

    release.install();
    assertThat(shops.named("v1", "kept").require().getMetadata().getUid()).isEqualTo(uid);
    assertThat(shops.data("kept")).isEqualTo(HELLO);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void aSecondVersionComesAndGoesByUpgradesAndOutlastsAReinstall(int helm) throws IOException {
    build("-Dwebhook=true");
    Release release = release(helm, "ops");
    var shops = new Shops(plane.client(), "default");
    var welsh = Map.of("text", "Hello", "language", "cy");
    release.install();
    try (var operator = release.start()) {
      reconcile(operator, shops, "old");
      operator.terminate().awaitExit();
    }

    project.addSecondVersion();
    project.maven("verify", "-Drbac.update");
    release.install();
    try (var operator = release.start()) {
      assertThat(shops.spec("v2", "old")).isEqualTo(HELLO);
      shops.create("v2", "new", welsh);
      operator.await("it reconciles", () -> shops.data("new").equals(HELLO));
      operator.terminate().awaitExit();
    }
    List<String> bundles = release.caBundles();
    release.install("--set=replicas=2");
    assertThat(release.caBundles()).hasSize(4).isEqualTo(bundles);

    release.helm("uninstall", "shop");
    assertThat(shops.spec("v1", "new")).isEqualTo(HELLO);
    release.install();
    try (var operator = release.start()) {
      assertThat(shops.spec("v2", "new")).isEqualTo(welsh);
      reconcile(operator, shops, "later");
    }

    project.replace(SOURCES + "ShopWebhooks.java", ".defaulting(ShopWebhooks::fillIn)", "");
    project.maven("process-classes");
    release.install();
    assertThat(release.caBundles()).hasSize(3);

    project.replace(
        SOURCES + "ShopWebhooks.java",
        ".validating(",
        ".defaulting(ShopWebhooks::fillIn).validating(");
    project.removeSecondVersion();
    project.maven("process-classes");
    if (helm == 3) {
      release.install();
    } else {
      // A server-side apply leaves the operator's caBundle behind, which no CRD may have alone.
      assertThatThrownBy(() -> release.install()).hasMessageContaining("spec.conversion");
      release.install("--server-side=false");
    }
    assertThat(plane.kubectl("get", "crd", "-o", "jsonpath={.items[0].spec.conversion}"))
        .isEqualTo("{\"strategy\":\"None\"}");
    assertThat(shops.spec("v1", "new")).isEqualTo(HELLO);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void twoReleasesEachServeTheirOwnNamespaces(int helm) throws IOException {
    build("-Dwebhook=true");
    Shops east = shopsIn("east");
    Shops west = shopsIn("404");
    Release first = release(helm, "ops");
    Release second = release(helm, "123");
    first.install("--set=namespaces={east}");
    assertThatThrownBy(() -> second.install()).hasMessageContaining("shops.example.com");
    second.install("--set-string=namespaces={404}", "--set=crds.install=false");

    try (var secondOperator = second.start()) {
      try (var firstOperator = first.start()) {
        reconcile(firstOperator, east, "one");
        reconcile(secondOperator, west, "one");
        assertThatThrownBy(() -> east.create("v1", "blank", BLANK))
            .hasMessageContaining("spec.text");
      }
      assertThat(first.caBundles()).doesNotContainAnyElementsOf(second.caBundles());
      assertThat(may(first, "list", "shops", "404")).isFalse();

      // The first one's webhooks are down now, and then gone.
      reconcile(secondOperator, west, "two");
      first.helm("uninstall", "shop");
      reconcile(secondOperator, west, "three");
      assertThatThrownBy(() -> west.create("v1", "blank", BLANK)).hasMessageContaining("spec.text");
    }
  }

  @Test
  void withNamespacesRolesAreEnoughAndAFinalizerWaitsForAReinstall() throws IOException {
    project = new NewProject(scratch);
    Release release = release(4, "ops");
    assertThatThrownBy(() -> release.install()).hasMessageContaining("Run mvn verify first");
    project.replace(
        SOURCES + "ShopOperator.java",
        ".operate(",
        ".finalizer(\"example.com/close\", (shop, context) -> Result.done()).operate(");
    project.maven("verify", "-Drbac.update", "-Dtest=ShopOperatorTest");
    Shops shops = shopsIn("east");
    release.install("--set=namespaces={east}");

    assertThat(plane.kubectl("get", "clusterroles,clusterrolebindings", "-o", "name"))
        .doesNotContain("shop");
    try (var operator = release.start()) {
      reconcile(operator, shops, "one");
      operator.terminate().awaitExit();
    }

    release.helm("uninstall", "shop");
    shops.named("v1", "one").delete();
    assertThat(shops.named("v1", "one").require().getFinalizers()).contains("example.com/close");
    release.install("--set=namespaces={east}");
    try (var operator = release.start()) {
      operator.await("the Shop is gone", () -> shops.named("v1", "one").get() == null);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void valuesArriveAsTheyWereWrittenAndMistakesAreNamed(int helm) throws IOException {
    build("-Dwebhook=true");
    shopsIn("no");
    Release release = release(helm, "true");
    String odd = " a: \"b\" # {{ .c }}\n---\n\\d é\n\n";
    project.save(
        "odd.yaml",
        "\uFEFF"
            + """
            image: {repository: "localhost:5000/shop", tag: "1.10"}
            imagePullSecrets: [{name: "007"}]
            replicas: 0
            namespaces: ["no", "no"]
            metrics: {enabled: true}
            resources: {limits: {memory: 1Gi}}
            nodeSelector: {ssd: "on"}
            tolerations: [{operator: Exists}]
            podLabels: {app.kubernetes.io/name: other, build: "1e3"}
            podAnnotations: {note: ODD}
            serviceAccount: {annotations: {note: ODD}}
            extraArgs: [ODD, ""]
            extraEnv: [{name: NOTE, value: ODD}]
            rbac:
              extraRules: [{apiGroups: [""], resources: [namespaces, pods], verbs: [list]}]
              extraOwnNamespaceRules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [delete]}]
              extraClusterRules: [{apiGroups: [""], resources: [services], verbs: [get]}]
            """
                .replace("ODD", plane.client().getKubernetesSerialization().asJson(odd))
                .replace("\n", "\r\n"));
    project.replace("config/rbac/roles.yaml", "\n", "\r\n");
    release.helm("lint", "--strict", "--values=odd.yaml", "config");
    release.install("--values=odd.yaml");

    PodTemplateSpec pod = release.deployment().getSpec().getTemplate();
    assertThat(release.deployment().getSpec().getReplicas()).isZero();
    assertThat(pod.getMetadata().getLabels())
        .containsEntry("app.kubernetes.io/name", "shop-operator")
        .containsEntry("build", "1e3");
    assertThat(pod.getMetadata().getAnnotations()).containsEntry("note", odd);
    assertThat(
            plane
                .client()
                .serviceAccounts()
                .inNamespace("true")
                .withName("shop-operator")
                .require()
                .getMetadata()
                .getAnnotations())
        .containsEntry("note", odd);
    assertThat(pod.getSpec().getNodeSelector()).containsEntry("ssd", "on");
    assertThat(pod.getSpec().getTolerations()).hasSize(1);
    assertThat(pod.getSpec().getImagePullSecrets().get(0).getName()).isEqualTo("007");
    assertThat(release.container().getImage()).isEqualTo("localhost:5000/shop:1.10");
    assertThat(release.container().getResources().getLimits().get("memory")).hasToString("1Gi");
    assertThat(release.container().getArgs()).contains("--namespace=no").endsWith(odd, "");
    assertThat(release.variables()).containsEntry("NOTE", odd);
    assertThat(PodSecurity.objectionsTo(plane, release.deployment())).isEmpty();

    awaitPermission(release, "list", "namespaces", "default");
    awaitPermission(release, "create", "tokenreviews", "default");
    awaitPermission(release, "get", "services", "default");
    awaitPermission(release, "list", "pods", "no");
    awaitPermission(release, "watch", "shops.example.com", "no");
    awaitPermission(release, "delete", "leases", "true");
    assertThat(may(release, "list", "pods", "default")).isFalse();
    assertThat(may(release, "delete", "leases", "no")).isFalse();

    for (String mistake :
        List.of("namespace=east", "namespaces={}", "image.tag=110", "replicas=two")) {
      assertThatThrownBy(() -> release.install("--set", mistake))
          .hasMessageMatching("(?s).*schema.*" + mistake.replaceAll("[.=].*", "") + ".*");
    }
  }
}
