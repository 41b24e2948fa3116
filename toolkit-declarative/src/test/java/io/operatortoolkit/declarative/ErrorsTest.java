package io.operatortoolkit.declarative;

import static io.operatortoolkit.declarative.Samples.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ErrorsTest {
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata:
        name: app
      spec:
        priority: 1
        containers:
        - name: app
      """;

  static Stream<Arguments> kustomizations() {
    return Stream.of(
        arguments("resource:\n- a", "kustomization.yaml:2: unknown field \"resource\""),
        arguments("bases: a", "kustomization.yaml:2: bases must be a list, not a string"),
        arguments(
            "images:\n- name: a\n  newTag: 1.2",
            "kustomization.yaml:4: newTag must be a string, not a number; put it in quotes"),
        arguments(
            "patches:\n- pod.yaml",
            "kustomization.yaml:3: an entry of patches must be a map, not a string"),
        arguments(
            "commonLabels: [a=b]", "kustomization.yaml:2: commonLabels must be a map, not a list"),
        arguments("bases:\n- pod.yaml", "kustomization.yaml:3: Pod app is there twice"),
        arguments("bases:\n- nothing", "kustomization.yaml:3: nothing does not exist"),
        arguments("bases:\n- .", "kustomization.yaml:3: cycle"),
        arguments(
            "bases:\n- https://token@example.invalid/repo?ref=v1",
            "kustomization.yaml:3: remote resources are not supported; copy https://example.invalid/repo into"),
        arguments(
            "components:\n- git@example.invalid:a/b",
            "kustomization.yaml:3: remote resources are not supported"),
        arguments(
            "helmCharts:\n- name: a",
            "kustomization.yaml:2: helmCharts: Helm charts are not supported"),
        arguments(
            "generators:\n- '{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}}'",
            "kustomization.yaml:3: HelmChartInflationGenerator: Helm charts are not supported"),
        arguments(
            "transformers:\n- '{apiVersion: example.com/v1, kind: Sed, metadata: {name: a}}'",
            "kustomization.yaml:3: the plug-in example.com/v1 Sed is not supported"),
        arguments(
            "validators:\n- '{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: a, namespace: b}}'",
            "kustomization.yaml:3: a validator may not change objects"),
        arguments(
            "replicas:\n- {name: app, count: 1}",
            "kustomization.yaml:3: replicas: there is no \"app\""),
        arguments(
            "patches:\n- target: {name: '('}\n  patch: '[]'",
            "kustomization.yaml:3: \"(\" is not a regular expression"),
        arguments(
            "patches:\n- target: {labelSelector: 'a in b'}\n  patch: '[]'",
            "kustomization.yaml:3: \"a in b\" is not a selector"),
        arguments(
            "patches:\n- patch: '{apiVersion: v2, kind: Pod, metadata: {name: app}}'",
            "kustomization.yaml:3: the patch for v2 Pod app matches no object; with that name there is v1 Pod app"),
        arguments(
            "patches:\n- patch: '{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: {a: b}}}'",
            "kustomization.yaml:3: Pod app (pod.yaml:1): spec.containers: the patch has a map where the object has a list"),
        arguments(
            "patches:\n- target: {kind: Pod}\n  patch: |\n    - {op: remove, path: /spec/priority}\n    - {op: remove, path: /spec/containers/1}",
            "kustomization.yaml:6: Pod app (pod.yaml:1): remove /spec/containers/1: index 1 is outside a list of 1"),
        arguments(
            "replacements:\n- sourceValue: a\n  targets:\n  - select: {}\n    fieldPaths: [spec.nodeName]",
            "kustomization.yaml:5: Pod app (pod.yaml:1): spec.nodeName: the replacement's target has no such field"),
        arguments(
            "replacements:\n- sourceValue: a\n  targets:\n  - select: {}\n    fieldPaths: [spec.priority]",
            "pod.yaml:1: Pod app: spec.priority: the field holds a number, and its new value is not one"),
        arguments(
            "configMapGenerator:\n- {name: a, behavior: merge}",
            "kustomization.yaml:3: cannot merge ConfigMap a: there is no such object"),
        arguments(
            "configMapGenerator:\n- name: a\n  literals:\n  - a=1\n  - a=2",
            "kustomization.yaml:6: the key \"a\" is given twice"));
  }

  @ParameterizedTest
  @MethodSource("kustomizations")
  void aFaultyKustomizationIsReportedWithItsLineAndCause(String lines, String message) {
    assertThatThrownBy(() -> tree("resources: [pod.yaml]\n" + lines, "pod.yaml", POD).render())
        .isInstanceOf(KustomizeException.class)
        .hasMessageStartingWith(message);
  }

  static Stream<Arguments> manifests() {
    return Stream.of(
        arguments("  - a: b\n c: d", 10, "invalid YAML"),
        arguments("spec: {}", 9, "the key \"spec\" is already defined at line 5"),
        arguments("---\nkind: Pod", 10, "the Pod has no metadata.name"),
        arguments("---\nmetadata: {name: a}", 10, "the object has no kind"),
        arguments("---\n- a", 10, "expected a Kubernetes object, but found a list"),
        arguments("a: {{ .Values.a }}", 9, "a key must be a string"),
        arguments("a: &a [*a]", 9, "this alias has no complete anchor"),
        arguments("a: \0", 9, "U+0000 is not allowed"));
  }

  @ParameterizedTest
  @MethodSource("manifests")
  void aFaultyManifestIsReportedWithItsLineAndCause(String lines, int line, String cause) {
    assertThatThrownBy(
            () ->
                tree(
                    "resources: [base]",
                    "base/kustomization.yaml",
                    "resources: [pod.yaml]",
                    "base/pod.yaml",
                    POD + lines))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            KustomizeException.class,
            e -> {
              assertThat(e.file()).isEqualTo("base/pod.yaml");
              assertThat(e.line()).hasValue(line);
            });
  }

  @Test
  void noErrorQuotesASecret() {
    String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: %s}}";
    List<Runnable> builds = new ArrayList<>();
    for (String value :
        List.of("*hunter2", "\"hunter2", "hunter2: [", "!hunter2!x y", "\"\\xhunter2\"")) {
      builds.add(() -> Samples.manifests(secret.formatted(value)));
    }
    builds.add(() -> tree("secretGenerator: [{name: a, literals: [hunter2]}]"));
    builds.add(
        () ->
            Samples.treeOf(secret.formatted("hunter2"))
                .withPatch("Secret", "a", "[{op: test, path: /stringData/a, value: hunter23}]")
                .render());

    assertThat(builds)
        .allSatisfy(
            build ->
                assertThatThrownBy(build::run)
                    .isInstanceOf(KustomizeException.class)
                    .hasNoCause()
                    .hasMessageNotContaining("hunter"));
  }
}
