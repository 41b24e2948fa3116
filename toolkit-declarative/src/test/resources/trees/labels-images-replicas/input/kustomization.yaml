resources: [objects.yaml]
commonLabels: {common: "on"}
commonAnnotations: {note: "1e3"}
labels:
- pairs: {own: a}
- pairs: {template: b}
  includeTemplates: true
- pairs: {selector: c}
  includeSelectors: true
- pairs: {custom: d}
  fields: [{kind: Widget, path: spec/labels, create: true}]
images:
- {name: tagged, newTag: "1.2"}
- {name: "registry:5000/renamed", newName: other}
- {name: pinned, digest: "sha256:cd"}
- {name: "any-.*", tagSuffix: -x}
replicas: [{name: db, count: 3}]
