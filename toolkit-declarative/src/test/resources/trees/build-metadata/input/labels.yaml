apiVersion: builtin
kind: LabelTransformer
metadata: {name: labels, namespace: tools}
labels: {a: b}
fieldSpecs: [{path: metadata/labels, create: true}]
