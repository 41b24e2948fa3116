package io.operatortoolkit.declarative.internal.tree;

import io.operatortoolkit.declarative.internal.model.FieldConfig.Section;
import io.operatortoolkit.declarative.internal.model.FieldSpec;
import io.operatortoolkit.declarative.internal.model.Origin;
import io.operatortoolkit.declarative.internal.steps.AffixStep;
import io.operatortoolkit.declarative.internal.steps.FieldChoice;
import io.operatortoolkit.declarative.internal.steps.ImageStep;
import io.operatortoolkit.declarative.internal.steps.NamespaceStep;
import io.operatortoolkit.declarative.internal.steps.PairsStep;
import io.operatortoolkit.declarative.internal.steps.Replacement;
import io.operatortoolkit.declarative.internal.steps.ReplicasStep;
import io.operatortoolkit.declarative.internal.steps.Step;
import io.operatortoolkit.declarative.internal.yaml.Fields;
import io.operatortoolkit.declarative.internal.yaml.Node;
import io.operatortoolkit.declarative.internal.yaml.Position;
import io.operatortoolkit.declarative.internal.yaml.Sequence;
import io.operatortoolkit.declarative.internal.yaml.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes steps of the fields of a kustomization that transform its objects. */
final class Transformers {
  private final Folder folder;
  private final Contents contents;
  private final Patches patches;

  Transformers(Folder folder, Contents contents) {
    this.folder = folder;
    this.contents = contents;
    this.patches = new Patches(folder, contents);
  }

  List<Action> of(KustomizationFile file) {
    Fields k = file.fields();
    Actions actions = new Actions(file);
    if (!k.scalars("patchesStrategicMerge").isEmpty()) {
      actions.add(
          Stage.LEGACY_MERGE_PATCHES,
          "patchesStrategicMerge",
          () -> patches.legacyMerge(k, "patchesStrategicMerge"));
    }
    actions.addEach(Stage.PATCHES, "patches", patches::either);
    actions.addText(Stage.NAMESPACE, "namespace", NamespaceStep::of);
    actions.addText(
        Stage.PREFIX,
        "namePrefix",
        prefix -> new AffixStep(prefix, "", FieldChoice.of(Section.NAME_PREFIX)));
    actions.addText(
        Stage.SUFFIX,
        "nameSuffix",
        suffix -> new AffixStep("", suffix, FieldChoice.of(Section.NAME_SUFFIX)));
    actions.addEach(Stage.LABELS, "labels", Transformers::labels);
    if (!k.children("labels").isEmpty() || !k.stringMap("commonLabels").isEmpty()) {
      actions.add(
          Stage.LABELS,
          "commonLabels",
          () -> new PairsStep(k.stringMap("commonLabels"), FieldChoice.of(Section.COMMON_LABELS)));
    }
    if (!k.stringMap("commonAnnotations").isEmpty()) {
      actions.add(
          Stage.ANNOTATIONS,
          "commonAnnotations",
          () ->
              new PairsStep(
                  k.stringMap("commonAnnotations"), FieldChoice.of(Section.COMMON_ANNOTATIONS)));
    }
    actions.addEach(
        Stage.LEGACY_JSON_PATCHES, "patchesJson6902", patch -> patches.legacyJson(patch, "patch"));
    actions.addEach(
        Stage.REPLICAS,
        "replicas",
        replica -> ReplicasStep.read(replica, FieldChoice.of(Section.REPLICAS)));
    for (String list : List.of("images", "imageTags")) {
      actions.addEach(
          Stage.IMAGES, list, image -> ImageStep.read(image, FieldChoice.of(Section.IMAGES)));
    }
    if (!k.children("replacements").isEmpty()) {
      actions.add(Stage.REPLACEMENTS, "replacements", () -> replacements(k));
    }
    return actions.list;
  }

  private static Step labels(Fields entry) {
    entry.only("pairs", "includeSelectors", "includeTemplates", "fields");
    return PairsStep.labels(
        entry.stringMap("pairs"),
        FieldSpec.readAll(entry, "fields"),
        entry.flag("includeSelectors"),
        entry.flag("includeTemplates"));
  }

  /** The {@code replacements} of a kustomization or a plug-in, given in place or by path. */
  Step replacements(Fields owner) {
    List<Step> steps = new ArrayList<>();
    for (Fields entry : owner.children("replacements")) {
      if (entry.string("path").isEmpty()) {
        steps.add(Loader.at(entry.position(), () -> new Replacement(entry)));
        continue;
      }
      if (entry.has("source") || entry.has("targets")) {
        throw entry.position().error("a replacement has either a path, or source and targets");
      }
      Source source =
          Loader.at(entry.position(), () -> contents.text(folder, entry.string("path")));
      Node document = contents.settings(source);
      for (Node item : document instanceof Sequence list ? list.items() : List.of(document)) {
        steps.add(new Replacement(Fields.lenient(item, source.start())));
      }
    }
    return all(steps);
  }

  static Step all(List<? extends Step> steps) {
    return (resources, config) -> steps.forEach(step -> step.apply(resources, config));
  }

  private static final class Actions {
    final List<Action> list = new ArrayList<>();
    private final KustomizationFile file;

    Actions(KustomizationFile file) {
      this.file = file;
    }

    void add(Stage stage, String field, Supplier<Step> step) {
      add(stage, field, file.fields().position(field), step);
    }

    void addText(Stage stage, String field, Function<String, Step> step) {
      String text = file.fields().string(field);
      if (!text.isEmpty()) {
        add(stage, field, () -> step.apply(text));
      }
    }

    void addEach(Stage stage, String field, Function<Fields, Step> step) {
      for (Fields entry : file.fields().children(field)) {
        add(stage, entry.string("name"), entry.position(), () -> step.apply(entry));
      }
    }

    private void add(Stage stage, String subject, Position position, Supplier<Step> step) {
      list.add(
          new Action(
              Loader.at(position, step),
              stage,
              subject,
              Origin.builtIn(file.relative(), stage.kind),
              position));
    }
  }
}
