- source: {kind: Service, options: {delimiter: "-", index: 1}}
  targets:
  - select: {name: a}
    fieldPaths: ["spec.containers.[name=^one$].image"]
    options: {delimiter: /, index: -1}
- source: {kind: Service, fieldPath: spec.selector}
  targets:
  - select: {name: b}
    fieldPaths: [spec.nodeSelector]
    options: {create: true}
