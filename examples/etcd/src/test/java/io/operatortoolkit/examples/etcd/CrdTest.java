package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CrdTest {
  @Test
  void theCommittedCrdIsTheOneGeneratedFromTheClasses() throws IOException {
    Path generated = Path.of("target/crd/etcdconfigs.etcd.dilshan.com-v1.yml");
    assertThat(Files.readAllLines(Path.of("config/crd.yaml")))
        .as("config/crd.yaml is stale: copy %s over it", generated)
        .isEqualTo(Files.readAllLines(generated));
  }
}
