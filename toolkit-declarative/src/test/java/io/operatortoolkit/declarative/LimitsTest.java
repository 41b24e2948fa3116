package io.operatortoolkit.declarative;

import static io.operatortoolkit.declarative.Samples.tree;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
  private static final String OBJECT = "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n";

  @Test
  void whatWouldExhaustMemoryOrStackIsRefusedInASmallHeap(@TempDir Path temp) throws Exception {
    Process small =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Excesses.class.getName(),
                temp.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(small.getInputStream().readAllBytes(), UTF_8).lines())
        .containsExactly(
            "aliases expand to more than 16 MiB",
            "nested more than 200 levels deep",
            "nested more than 200 levels deep",
            "copied values expand to more than 16 MiB",
            "copied values expand to more than 16 MiB",
            "the tree has more than 10000 kustomizations, counting each time one is included",
            "the tree is larger than 64 MiB, counting a file each time it is included",
            "kustomizations are nested more than 100 deep",
            "the regular expression repeats too much",
            "big.yaml is larger than 16 MiB");
    assertThat(small.waitFor()).isZero();
  }

  @Test
  void whatIsJustInsideTheLimitsBuilds() {
    String deep = "[".repeat(199) + "]".repeat(199);
    String longText = "x".repeat(4 << 20);

    assertThat(Samples.manifests(OBJECT + "deep: " + deep + "\nlong: " + longText).toYaml())
        .contains("- ".repeat(198), longText);
  }

  /** Prints the cause of each refusal. */
  static final class Excesses {
    private Excesses() {}

    public static void main(String[] args) throws IOException {
      refuse(
          () ->
              Samples.manifests(
                  OBJECT
                      + "a0: &a0 x\n"
                      + lines(40, i -> "a%d: &a%d [*a%d, *a%d]".formatted(i + 1, i + 1, i, i))));
      refuse(() -> Samples.manifests(OBJECT + "a: " + "[".repeat(100_000)));
      refuse(
          () ->
              Samples.manifests(
                  OBJECT
                      + "a0: &a0 x\n"
                      + lines(300, i -> "a%d: &a%d [*a%d]".formatted(i + 1, i + 1, i))));
      refuse(
          () ->
              Samples.treeOf(OBJECT + "a: {}")
                  .withPatch(
                      "Thing", "a", lines(60, i -> "- {op: copy, from: /a, path: /a/b" + i + "}"))
                  .render());
      String doubling =
          "- {source: {fieldPath: a}, targets: [{select: {}, fieldPaths: [a], options: {delimiter: /, index: -1}}]}\n";
      refuse(
          () ->
              tree(
                      "resources: [a.yaml]\nreplacements:\n" + doubling.repeat(60),
                      "a.yaml",
                      OBJECT + "a: " + "x".repeat(1000))
                  .render());
      refuse(() -> levels(40, "resources: [../%1$d, ../%1$d]", OBJECT));
      refuse(
          () -> levels(10, "resources: [../%1$d, ../%1$d]", OBJECT + "a: " + "x".repeat(100_000)));
      refuse(() -> levels(200, "resources: [../%d]", OBJECT));

      refuse(() -> tree("images: [{name: '((a{1000}){1,1000}){1000,}'}]"));

      Path directory = Path.of(args[0]);
      Files.writeString(directory.resolve("kustomization.yaml"), "resources: [big.yaml]");
      try (RandomAccessFile big =
          new RandomAccessFile(directory.resolve("big.yaml").toFile(), "rw")) {
        big.setLength(1L << 28);
      }
      refuse(() -> Kustomize.build(directory));
    }

    private static void levels(int count, String kustomization, String object) {
      Map<String, String> files =
          new HashMap<>(
              Map.of(
                  count + "/kustomization.yaml", "resources: [a.yaml]", count + "/a.yaml", object));
      for (int i = 0; i < count; i++) {
        files.put(i + "/kustomization.yaml", kustomization.formatted(i + 1));
      }
      Kustomize.fromMemory(files, "0").render();
    }

    private static String lines(int count, IntFunction<String> line) {
      return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n"));
    }

    private static void refuse(Runnable build) {
      try {
        build.run();
        System.out.println("built");
      } catch (KustomizeException e) {
        System.out.println(e.getMessage().replaceFirst(".*(: |/)", ""));
      }
    }
  }
}
