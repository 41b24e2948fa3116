package io.operatortoolkit.declarative;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class StringsPropertyTest {
  private static final Kustomize TREE =
      Samples.treeOf(
          "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  patch: >\n    old\n  edit: old");

  @Provide
  Arbitrary<String> strings() {
    Arbitrary<String> piece =
        Arbitraries.of(
            "on",
            "No",
            "y",
            "null",
            "~",
            "true",
            "1e3",
            "012",
            "0x1F",
            "0o7",
            "1_0",
            "1:30",
            ".5",
            ".inf",
            "._",
            "2020-01-02",
            "T03:04:05Z",
            "0",
            "9",
            "e",
            "+",
            "-",
            ".",
            "_",
            "=",
            "<<",
            "---",
            "...",
            "- ",
            ": ",
            ":",
            " #",
            "?",
            "*a",
            "&a",
            "!",
            "|",
            ">",
            "%",
            "@",
            "`",
            "{",
            "[",
            ",",
            "'",
            "\"",
            "\\",
            "$(A)",
            "$$",
            " ",
            "  ",
            "\t",
            "\n",
            "\n",
            "\r",
            "\0",
            "\u007f",
            "\u0085",
            "\u00a0",
            "\u2028",
            "\u2029",
            "\uFEFF",
            "\uFFFF",
            "é",
            "😀",
            "word");
    return piece.list().ofMaxSize(4).map(pieces -> String.join("", pieces));
  }

  @Property(seed = "1", tries = 2000)
  void aUsersStringStaysThatStringOnEveryWayInAndOut(@ForAll("strings") String text) {
    ConfigMap patch =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("a")
            .endMetadata()
            .addToData("patch", text)
            .build();

    Manifests manifests =
        TREE.withLabels(Map.of("label", text))
            .withPatch(patch)
            .render(
                Transform.annotations(Map.of(text, text)),
                Transform.edit(ConfigMap.class, map -> map.getData().put("edit", text)));

    Map<String, Object> metadata =
        Map.of("name", "a", "labels", Map.of("label", text), "annotations", Map.of(text, text));
    Map<String, String> data = Map.of("patch", text, "edit", text);
    String yaml = manifests.toYaml();
    assertThat(Samples.parse(yaml))
        .containsExactly(
            Map.of("apiVersion", "v1", "kind", "ConfigMap", "metadata", metadata, "data", data));
    assertThat(manifests.objects(ConfigMap.class).get(0).getData()).isEqualTo(data);
    assertThat(Samples.manifests(yaml).toYaml()).isEqualTo(yaml);
  }
}
