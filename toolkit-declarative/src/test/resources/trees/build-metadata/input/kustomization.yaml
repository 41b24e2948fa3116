resources: [base]
buildMetadata: [originAnnotations, transformerAnnotations, managedByLabel]
nameSuffix: -s
transformers: [labels.yaml]
