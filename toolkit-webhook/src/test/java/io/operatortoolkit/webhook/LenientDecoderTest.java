package io.operatortoolkit.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.operatortoolkit.core.internal.Codec;
import io.operatortoolkit.core.internal.Json;
import io.operatortoolkit.core.internal.RawObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LenientDecoderTest {
  @Test
  void unknownFieldsAreLeftOutAtAnyDepth() {
    Widget widget = decode("{'a.b': 1, 'parts': [{'name': 'x'}, {'new': {'c': []}, 'weight': 2}]}");

    assertThat(widget.getSpec().parts).extracting(part -> part.weight).containsExactly(0, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'parts': [{'weight': 9}], 'parts[0].weight': 1}",
        "{'parts': [{'weight': 9, 'a through reference chain: b at spec.parts: Unrecognized field': 1}]}",
        "{'parts': [{'weight': 9, 'a\\'b': 1}]}",
        "{'unknown': 1, 'replicas': 'many'}"
      })
  void aKnownFieldIsNeverLeftOut(String spec) {
    assertThatThrownBy(() -> decode(spec)).hasMessageContaining("does not fit the class Widget");
  }

  private static Widget decode(String spec) {
    String json =
        "{'apiVersion': 'webhook.example.com/v1', 'kind': 'Widget', 'spec': " + spec + "}";
    var object = new RawObject(Json.parseObject(json.replace('\'', '"')));
    return LenientDecoder.decode(new Codec(new KubernetesSerialization()), object, Widget.class);
  }
}
