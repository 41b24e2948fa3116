package io.operatortoolkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SoakIT {
  @Test
  void aShortSoakPasses() {
    List<Verdict> verdicts =
        Soak.run(Path.of(".."), Path.of("target", "soak"), Duration.ofSeconds(12), 1);

    assertThat(verdicts).noneMatch(Verdict::failed);
    assertThat(verdicts)
        .filteredOn(verdict -> !verdict.judged())
        .allMatch(verdict -> verdict.claim().contains("flat heap"));
  }
}
