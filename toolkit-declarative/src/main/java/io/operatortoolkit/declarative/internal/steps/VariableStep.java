package io.operatortoolkit.declarative.internal.steps;

import io.operatortoolkit.declarative.internal.model.FieldConfig;
import io.operatortoolkit.declarative.internal.model.FieldSpec;
import io.operatortoolkit.declarative.internal.model.ResourceSet;
import io.operatortoolkit.declarative.internal.yaml.Budget;
import io.operatortoolkit.declarative.internal.yaml.Mapping;
import io.operatortoolkit.declarative.internal.yaml.Node;
import io.operatortoolkit.declarative.internal.yaml.Scalar;
import io.operatortoolkit.declarative.internal.yaml.Sequence;
import io.operatortoolkit.declarative.internal.yaml.Slot;
import java.util.List;
import java.util.Map;

/** Replaces {@code $(NAME)} in the fields where variables are allowed. Unknown names stay. */
public record VariableStep(Map<String, Node> values) implements Step {
  @Override
  public void apply(ResourceSet resources, FieldConfig config) {
    if (!values.isEmpty()) {
      List<FieldSpec> specs = config.get(FieldConfig.Section.VAR_REFERENCE);
      resources.editAll(
          r ->
              specs.forEach(
                  spec -> spec.visit(r, null, slot -> expandIn(slot, resources.budget()))));
    }
  }

  private void expandIn(Slot slot, Budget budget) {
    if (slot.node() instanceof Mapping mapping) {
      mapping.entries().replaceAll((key, value) -> expand(value, budget));
    } else if (slot.node() instanceof Sequence list) {
      list.items().replaceAll(item -> expand(item, budget));
    } else {
      slot.set(expand(slot.node(), budget));
    }
  }

  private Node expand(Node node, Budget budget) {
    String text = node.text();
    if (text.indexOf('$') < 0) {
      return node;
    }
    StringBuilder out = new StringBuilder();
    int at = 0;
    while (at < text.length()) {
      int close = text.startsWith("$(", at) ? text.indexOf(')', at) : -1;
      if (close < 0) {
        out.append(text.charAt(at));
        at += text.startsWith("$$", at) ? 2 : 1;
        continue;
      }
      if (values.get(text.substring(at + 2, close)) instanceof Scalar value) {
        budget.spend(value.text());
        // Alone in its field, a variable brings its type along.
        if (at == 0 && close == text.length() - 1) {
          return value.settle().withStyle(Scalar.Style.PLAIN);
        }
        out.append(value.settle().text());
      } else {
        out.append(text, at, close + 1);
      }
      at = close + 1;
    }
    return Scalar.of(out.toString());
  }
}
