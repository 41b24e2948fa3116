nameReference:
- kind: ConfigMap
  fieldSpecs: [{kind: Widget, path: spec/settings}]
namespace: [{kind: Widget, path: spec/target/namespace, create: true}]
images: [{kind: Widget, path: spec/image}]
replicas: [{kind: Widget, path: spec/size, create: true}]
