package io.operatortoolkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SoakIT {
  /** Its first choices are a kill for one operator and a pause for the other. */
  private static final long SEED = 172;

  @Test
  void aShortSoakPasses() throws IOException {
    Path output = Path.of("target", "soak");

    List<SoakVerdict> verdicts =
        Soak.run(Path.of("../../examples"), output, Duration.ofSeconds(12), SEED, false);

    assertThat(verdicts).noneMatch(SoakVerdict::failed);
    assertThat(verdicts)
        .filteredOn(verdict -> !verdict.judged())
        .allMatch(verdict -> verdict.claim().contains("flat heap"));
    assertThat(Files.readString(output.resolve("journal.log")))
        .contains("fault, kill,", "fault, short pause,", "kill: the API server");
  }
}
