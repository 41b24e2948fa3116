apiVersion: builtin
kind: NamespaceTransformer
metadata: {name: a, namespace: shop}
unsetOnly: true
setRoleBindingSubjects: allServiceAccounts
---
apiVersion: builtin
kind: PrefixSuffixTransformer
metadata: {name: a}
prefix: p-
suffix: -s
fieldSpecs: [{kind: Deployment, path: metadata/name}]
---
apiVersion: builtin
kind: LabelTransformer
metadata: {name: a}
labels: {flag: true}
fieldSpecs: [{kind: Deployment, path: metadata/labels, create: true}]
---
apiVersion: builtin
kind: ImageTagTransformer
metadata: {name: a}
imageTag: {name: app, newTag: new}
---
apiVersion: builtin
kind: ReplicaCountTransformer
metadata: {name: a}
replica: {name: app, count: 4}
fieldSpecs: [{path: spec/replicas, create: true, kind: Deployment}]
---
apiVersion: builtin
kind: PatchTransformer
metadata: {name: a}
target: {kind: Deployment}
patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'
---
apiVersion: builtin
kind: PatchJson6902Transformer
metadata: {name: a}
target: {kind: Deployment, name: app}
jsonOp: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 1}]'
---
apiVersion: builtin
kind: PatchStrategicMergeTransformer
metadata: {name: a}
patches: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {revisionHistoryLimit: 2}}"
---
apiVersion: builtin
kind: ReplacementTransformer
metadata: {name: a}
replacements:
- source: {kind: Deployment}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.a]}]
---
apiVersion: builtin
kind: ValueAddTransformer
metadata: {name: a}
value: added
targets: [{selector: {kind: Deployment}, fieldPath: spec/template/spec/containers/0/workingDir, filePathPosition: 2}]
