package io.operatortoolkit.declarative.internal.steps;

import io.operatortoolkit.declarative.internal.model.FieldConfig;
import io.operatortoolkit.declarative.internal.model.FieldSpec;
import io.operatortoolkit.declarative.internal.model.Resource;
import io.operatortoolkit.declarative.internal.model.ResourceSet;
import io.operatortoolkit.declarative.internal.yaml.Fields;
import io.operatortoolkit.declarative.internal.yaml.InputException;
import io.operatortoolkit.declarative.internal.yaml.Scalar;
import java.util.stream.Collectors;

/** Sets the replicas of the workloads with a name. */
public record ReplicasStep(String name, int count, FieldChoice fields) implements Step {
  public static ReplicasStep read(Fields replica, FieldChoice fields) {
    replica.only("name", "count");
    return new ReplicasStep(replica.string("name"), replica.integer("count"), fields);
  }

  @Override
  public void apply(ResourceSet resources, FieldConfig config) {
    boolean found = false;
    for (FieldSpec spec : fields.in(config)) {
      for (Resource resource : resources.everNamed(name)) {
        if (resource.everWas(id -> id.name().equals(name) && spec.gvk().selects(id.gvk()))) {
          found = true;
          resources.edit(
              resource, r -> spec.visit(r, Scalar.of(0), slot -> slot.overwrite(Scalar.of(count))));
        }
      }
    }
    if (!found) {
      String kinds =
          fields.in(config).stream()
              .map(spec -> spec.gvk().kind())
              .collect(Collectors.joining(", "));
      throw new InputException("replicas: there is no \"" + name + "\" of the kinds " + kinds);
    }
  }
}
