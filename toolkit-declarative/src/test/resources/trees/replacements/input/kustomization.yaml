resources: [objects.yaml]
namePrefix: p-
replacements:
- path: more.yaml
- source: {kind: Service, name: db, fieldPath: "spec.ports.[name=sql].port"}
  targets:
  - select: {kind: Pod, name: "a|b"}
    reject: [{labelSelector: skip}]
    fieldPaths:
    - spec.containers.*.env.[name=PORT].value
    - spec.containers.0.ports.0.containerPort
    - metadata.annotations.[example.com/port]
    options: {create: true}
  - select: {kind: ConfigMap}
    fieldPaths: [data.app\.json.db.port, data.app\.yaml.db.port]
- sourceValue: given
  targets:
  - select: {kind: ConfigMap}
    fieldPaths: [data.app\.yaml.db.user]
    options: {create: true}
