package io.operatortoolkit.declarative;

import static io.operatortoolkit.declarative.Samples.tree;
import static io.operatortoolkit.declarative.Samples.treeOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class TransformTest {
  private static final Kustomize SITE =
      Kustomize.fromClasspath(TransformTest.class, "manifests/site");
  private static final ConfigMap OWNER =
      new ConfigMapBuilder()
          .withNewMetadata()
          .withName("blog")
          .withNamespace("shop")
          .withUid("u1")
          .endMetadata()
          .build();

  static Manifests render(String name, String html, int replicas) {
    return SITE.withNamePrefix(name + "-")
        .withSelectorLabels(Map.of("site", name))
        .render(
            Transform.replicas(replicas).inFile("deployment.yaml"),
            Transform.edit(ConfigMap.class, files -> files.getData().put("index.html", html)));
  }

  @Test
  void aTreesVariablesLeaveAloneWhatATransformWrote() {
    Kustomize tree =
        tree(
            "resources: [a.yaml]\nvars: [{name: V, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]",
            "a.yaml",
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {tree: $(V)}}}");

    Manifests manifests =
        tree.render(
            Transform.annotations(Map.of("same", "$(V)")),
            Transform.edit(
                ConfigMap.class, map -> map.getMetadata().getAnnotations().put("edit", "pa$$")));

    assertThat(manifests.objects().get(0).getMetadata().getAnnotations())
        .isEqualTo(Map.of("tree", "a", "same", "$(V)", "edit", "pa$$"));
  }

  @Test
  void changingGeneratedContentChangesItsNameWhereverItIsUsed() {
    Manifests one = render("blog", "one", 2);
    String name = one.objects(ConfigMap.class).get(0).getMetadata().getName();

    assertThat(name)
        .isEqualTo(
            tree("configMapGenerator: [{name: blog-html, literals: [index.html=one]}]")
                .render()
                .objects()
                .get(0)
                .getMetadata()
                .getName());
    assertThat(mounted(one)).isEqualTo(name).isNotEqualTo(mounted(render("blog", "two", 2)));
    assertThat(deployment(one).getSpec().getReplicas()).isEqualTo(2);
    assertThat(deployment(one).getSpec().getSelector().getMatchLabels())
        .containsEntry("site", "blog");
  }

  @Test
  void referencesFollowARenameInCode() {
    assertThat(
            mounted(
                SITE.render(
                    Transform.edit(ConfigMap.class, map -> map.getMetadata().setName("pages")))))
        .startsWith("pages-");
  }

  @Test
  void aNewNameIsFollowedAndPodAnnotationsReachOnlyPodTemplates() {
    Kustomize tree =
        tree(
            "resources: [a.yaml]",
            "a.yaml",
            """
            {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
            ---
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {template: {
              metadata: {annotations: {kept: x}}, spec: {volumes: [{name: v, configMap: {name: a}}]}}}}
            ---
            {apiVersion: batch/v1, kind: CronJob, metadata: {name: c}}
            """);

    Manifests manifests =
        tree.render(Transform.name("123"), Transform.podAnnotations(Map.of("hash", "007")));

    assertThat(manifests.objects())
        .allSatisfy(
            object -> {
              assertThat(object.getMetadata().getName()).isEqualTo("123");
              assertThat(object.getMetadata().getAnnotations()).isEmpty();
            });
    assertThat(mounted(manifests)).isEqualTo("123");
    assertThat(deployment(manifests).getSpec().getTemplate().getMetadata().getAnnotations())
        .isEqualTo(Map.of("kept", "x", "hash", "007"));
    var job = manifests.objects(CronJob.class).get(0).getSpec().getJobTemplate();
    assertThat(job.getMetadata()).isNull();
    assertThat(job.getSpec().getTemplate().getMetadata().getAnnotations()).containsKey("hash");
  }

  @Test
  void aNarrowedTransformChangesOnlyItsObjects() {
    Manifests manifests =
        SITE.withNamePrefix("p-")
            .render(
                Transform.labels(Map.of("file", "x")).inFile("./service.yaml"),
                Transform.labels(Map.of("name", "x")).named("web"),
                Transform.annotations(Map.of("all", "x")));

    assertThat(manifests.objects())
        .allSatisfy(
            object -> assertThat(object.getMetadata().getAnnotations()).containsOnlyKeys("all"))
        .extracting(
            object ->
                object.getKind() + " " + new TreeSet<>(object.getMetadata().getLabels().keySet()))
        .containsExactly("ConfigMap []", "Service [file, name]", "Deployment [name]");
  }

  @Test
  void aNarrowedTransformThatFitsNothingIsAnError() {
    assertThatThrownBy(() -> SITE.render(Transform.replicas(1).inFile("service.yaml")))
        .hasMessageEndingWith("no object fits the transform: replicas in the file service.yaml");
  }

  @Test
  void aTransformSeesTheImageThatTheTreeLeftAndAnEditReplacesTheTreesEntry() {
    assertThat(image(SITE.render(Transform.image("nginx", "mirror:5000/nginx"))))
        .isEqualTo("mirror:5000/nginx:1.27");
    assertThat(image(SITE.withImage("server", "caddy@sha256:ab").render()))
        .isEqualTo("caddy@sha256:ab");
    assertThat(image(SITE.render(Transform.image("ngin.", "other")))).isEqualTo("nginx:1.27");
  }

  @Test
  void editsGiveWhatTheEditedKustomizationWould() {
    String[] files = {
      "a.yaml",
      Samples.configMap("a"),
      "b.yaml",
      Samples.configMap("b"),
      "c.yaml",
      Samples.configMap("c"),
      "extra/kustomization.yaml",
      "kind: Component\nsecretGenerator: [{name: s}]"
    };
    String copyNamespace =
        "replacements: [{source: {name: a, fieldPath: metadata.namespace}, targets: [{select: {name: a}, fieldPaths: [data.ns], options: {create: true}}]}]\n";
    String merge = "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {k: v}}";
    String json = "[{op: add, path: /immutable, value: true}]";
    Kustomize original =
        tree(copyNamespace + "resources: [a.yaml]\nnamespace: old\nnamePrefix: old-", files);
    String before = original.render().toYaml();

    Kustomize edited =
        original
            .withNamespace("new")
            .withNamePrefix("new-")
            .withNameSuffix("-s")
            .withLabels(Map.of("l", "v"))
            .withResource("b.yaml")
            .withResource(
                new ConfigMapBuilder().withNewMetadata().withName("c").endMetadata().build())
            .withComponent("extra")
            .withPatch(merge)
            .withPatch("ConfigMap", "c", json);

    String written =
        """
        resources: [a.yaml, b.yaml, c.yaml]
        components: [extra]
        namespace: new
        namePrefix: new-
        nameSuffix: -s
        labels: [{pairs: {l: v}, includeTemplates: true}]
        patches: [{patch: '%s'}, {patch: '%s', target: {name: c}}]
        """
            .formatted(merge, json);
    assertThat(edited.render().toYaml())
        .isEqualTo(tree(copyNamespace + written, files).render().toYaml())
        .contains("ns: new");
    assertThat(original.render().toYaml()).isEqualTo(before);
  }

  @Test
  void aTypedPatchMergesByTheRealKeys() {
    Deployment patch =
        new DeploymentBuilder()
            .withNewMetadata()
            .withName("web")
            .endMetadata()
            .withNewSpec()
            .withNewTemplate()
            .withNewSpec()
            .addNewContainer()
            .withName("web")
            .addNewEnv()
            .withName("MODE")
            .withValue("on")
            .endEnv()
            .endContainer()
            .endSpec()
            .endTemplate()
            .endSpec()
            .build();

    assertThat(
            deployment(SITE.withPatch(patch).render())
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers())
        .singleElement()
        .satisfies(
            container -> {
              assertThat(container.getImage()).isEqualTo("nginx:1.27");
              assertThat(container.getEnv().get(0).getValue()).isEqualTo("on");
            });
  }

  @Test
  void anOwnerGetsOnlyWhatIsInItsNamespace() {
    Manifests owned =
        SITE.render(
            Transform.namespace("shop"), Transform.ownedBy(OWNER), Transform.ownedBy(OWNER));

    assertThat(owned.find(Service.class, "web").orElseThrow().getMetadata())
        .satisfies(metadata -> assertThat(metadata.getNamespace()).isEqualTo("shop"))
        .satisfies(
            metadata ->
                assertThat(metadata.getOwnerReferences())
                    .extracting(OwnerReference::getUid)
                    .containsExactly("u1"));
    assertThatThrownBy(() -> SITE.render(Transform.namespace("other"), Transform.ownedBy(OWNER)))
        .hasMessageContaining("ConfigMap shop/blog cannot own what is outside its namespace");
    assertThatThrownBy(
            () ->
                treeOf("{apiVersion: v1, kind: Namespace, metadata: {name: a}}")
                    .render(Transform.ownedBy(OWNER)))
        .hasMessageContaining("cannot own");
  }

  @Test
  void fieldsThatTheClassDoesNotKnowSurviveAnEdit() {
    Manifests manifests =
        treeOf(
                "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}, spec: {size: 1, unknown: [], other: {a: b}}}")
            .render(Transform.edit(Gadget.class, gadget -> gadget.setSpec(new GadgetSpec(2))));

    assertThat(manifests.objects().get(0).<Object>get("spec"))
        .isEqualTo(Map.of("size", 2, "unknown", List.of(), "other", Map.of("a", "b")));
  }

  @Test
  void anObjectThatDoesNotFitItsClassIsReportedWithItsFile() {
    Kustomize tree =
        treeOf(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: many}}");

    assertThatThrownBy(() -> tree.render(Transform.edit(Deployment.class, deployment -> {})))
        .isInstanceOf(KustomizeException.class)
        .hasMessageContainingAll("objects.yaml:1", "spec.replicas");
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record GadgetSpec(int size) {}

  @Group("example.com")
  @Version("v1")
  static final class Gadget extends CustomResource<GadgetSpec, Void> {
    private static final long serialVersionUID = 1;
  }

  private static Deployment deployment(Manifests manifests) {
    return manifests.objects(Deployment.class).get(0);
  }

  private static String mounted(Manifests manifests) {
    return deployment(manifests)
        .getSpec()
        .getTemplate()
        .getSpec()
        .getVolumes()
        .get(0)
        .getConfigMap()
        .getName();
  }

  private static String image(Manifests manifests) {
    return deployment(manifests)
        .getSpec()
        .getTemplate()
        .getSpec()
        .getContainers()
        .get(0)
        .getImage();
  }
}
