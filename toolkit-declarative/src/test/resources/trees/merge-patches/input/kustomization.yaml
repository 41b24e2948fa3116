resources: [objects.yaml]
patchesStrategicMerge:
- |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: doomed}
  $patch: delete
patches:
- path: patches.yaml
- target: {kind: Service|Widget, labelSelector: "tier in (web, db),!legacy"}
  patch: |
    kind: Any
    metadata:
      name: any
      annotations: {patched: true}
    text: |
      trimmed
- target: {name: renamed}
  options: {allowNameChange: true, allowKindChange: true}
  patch: "{kind: Secret, metadata: {name: anew}}"
