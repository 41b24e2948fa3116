resources: [objects.yaml]
namePrefix: p-
namespace: shop
commonLabels: {app: a}
configurations: [fields.yaml]
crds: [definitions.json]
openapi: {path: schema.json}
sortOptions: {order: fifo}
images: [{name: app, newTag: new}]
replicas: [{name: widget, count: 2}]
patches:
- patch: "{apiVersion: example.com/v1, kind: Widget, metadata: {name: widget}, spec: {parts: [{id: b}]}}"
