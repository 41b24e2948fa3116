resources: [objects.yaml]
namePrefix: p-
patchesJson6902:
- target: {version: v1, kind: Pod, name: pod}
  path: patch.json
patches:
- target: {kind: ConfigMap}
  patch: |
    - {op: replace, path: /metadata/name, value: renamed}
    - {op: add, path: /metadata/annotations/example.com~1a~0b, value: 1}
    - {op: replace, path: /immutable, value: yes}
