resources: [objects.yaml]
generators:
- generators.yaml
transformers:
- transformers
- |
  apiVersion: builtin
  kind: AnnotationsTransformer
  metadata: {name: inline}
  annotations: {count: 1}
  fieldSpecs: [{path: metadata/annotations, create: true}]
