package io.operatortoolkit.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Code in the docs is code that the build compiles, and their links lead somewhere. */
class DocsTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern JAVA_BLOCK =
      Pattern.compile("(?:<!-- from: (\\S+) -->\\n\\s*)?```java\\n(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK =
      Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)\\s]*))?\\)");
  private static final String GAP = "// ...\n";

  static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT)) {
      return files
          .map(ROOT::relativize)
          .filter(file -> file.toString().endsWith(".md"))
          .filter(file -> !file.toString().matches("(.*/)?(target|src|\\.[^/]*)/.*"))
          .toList();
    }
  }

  /** Without indentation or blank lines. */
  private static String bare(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachJavaBlockStandsInTheSourceFileThatItNames(Path page) throws IOException {
    Matcher block = JAVA_BLOCK.matcher(Files.readString(ROOT.resolve(page)));
    while (block.find()) {
      assertThat(block.group(1))
          .as("<!-- from: path --> in %s before%n%s", page, block.group(2))
          .contains("/src/");
      String source = "\n" + bare(Files.readString(ROOT.resolve(block.group(1))));
      int position = 0;
      for (String piece : bare(block.group(2)).split(Pattern.quote(GAP), -1)) {
        position = source.indexOf("\n" + piece, position);
        assertThat(position)
            .as("%s has, as %s says:%n%s", block.group(1), page, piece)
            .isNotNegative();
        position += piece.length();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkLeadsToAFileAndAHeading(Path page) throws IOException {
    Path file = ROOT.resolve(page);
    Matcher link = LINK.matcher(Files.readString(file).replaceAll("(?s)```.*?```|`[^`\\n]*`", ""));
    while (link.find()) {
      Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
      assertThat(target).as("%s in %s", link.group(), page).exists();
      if (link.group(2) != null) {
        assertThat(Files.readAllLines(target))
            .filteredOn(line -> line.startsWith("#"))
            .map(
                heading ->
                    heading
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
            .as("%s in %s", link.group(), page)
            .contains(link.group(2));
      }
    }
  }
}
