package io.operatortoolkit.testkit.internal.pod;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RealContainerTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, waiting,    {},               false",
    "0, 0, running,    {},               false",
    "0, 0, waiting,    {terminated: {}}, true",
    "0, 0, terminated, {},               true",
    "0, 1, running,    {terminated: {}}, true",
    "1, 0, waiting,    {terminated: {}}, false",
    "1, 1, running,    {terminated: {}}, false",
    "1, 1, waiting,    {terminated: {}}, true"
  })
  void aStatusFromBeforeTheKilledRunDoesNotShowItsEnd(
      int killed, int restarts, String state, String lastState, boolean shows) {
    String yaml =
        "restartCount: %d\nstate: {%s: {}}\nlastState: %s".formatted(restarts, state, lastState);
    ContainerStatus status = new KubernetesSerialization().unmarshal(yaml, ContainerStatus.class);

    assertThat(RealContainer.showsEnd(status, killed)).isEqualTo(shows);
  }
}
