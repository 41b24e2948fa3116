package io.operatortoolkit.declarative.internal.tree;

import io.operatortoolkit.declarative.internal.model.FieldConfig;
import io.operatortoolkit.declarative.internal.model.Origin;
import io.operatortoolkit.declarative.internal.model.ResourceSet;
import io.operatortoolkit.declarative.internal.steps.Step;
import io.operatortoolkit.declarative.internal.yaml.InputException;
import io.operatortoolkit.declarative.internal.yaml.Position;

/**
 * A step, and where it was configured.
 *
 * @param subject what it sets, such as the name of an image: an edit replaces the action with the
 *     same stage and subject
 */
record Action(Step step, Stage stage, String subject, Origin origin, Position position) {
  void run(ResourceSet resources, FieldConfig config) {
    try {
      step.apply(resources, config);
    } catch (InputException e) {
      throw e.at(position);
    }
  }
}
