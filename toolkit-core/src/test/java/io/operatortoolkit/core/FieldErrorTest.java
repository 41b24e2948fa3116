package io.operatortoolkit.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FieldErrorTest {
  @Test
  void aNameIsADnsSubdomain() {
    for (String good : List.of("a", "0", "a-b.c", "a".repeat(253))) {
      assertThat(FieldError.checkName("spec.name", good)).as(good).isEmpty();
    }
    for (String bad :
        List.of(
            "A", "a_b", "a/b", "-a", "a.", "a..b", " a", "a".repeat(254), "a.".repeat(99_999))) {
      assertThat(FieldError.checkName("spec.name", bad))
          .get()
          .asString()
          .startsWith("spec.name: Invalid value: \"" + bad + "\"");
    }
  }

  @Test
  void aMissingNameIsRequired() {
    assertThat(FieldError.checkName("spec.name", null)).contains(FieldError.required("spec.name"));
    assertThat(FieldError.checkName("spec.name", "")).contains(FieldError.required("spec.name"));
  }

  @Test
  void aNullValueIsShownWithoutQuotes() {
    assertThat(FieldError.invalid("spec.size", null, "must be set"))
        .hasToString("spec.size: Invalid value: null: must be set");
  }
}
