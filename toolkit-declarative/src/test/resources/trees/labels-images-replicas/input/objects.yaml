apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  volumeClaimTemplates: [{metadata: {name: data}}]
  template:
    spec:
      topologySpreadConstraints: [{labelSelector: {matchLabels: {a: b}}}]
      volumes: [{name: v, image: {reference: tagged}}]
      initContainers: [{image: "tagged@sha256:ab"}, {image: tagged-not}]
      containers: [{image: "registry:5000/renamed:1"}, {image: "pinned:1"}, {image: "any-one:1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec: {jobTemplate: {spec: {template: {spec: {containers: [{image: "any-two:1"}]}}}}}
---
apiVersion: v1
kind: Service
metadata: {name: db, labels: null}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: widget}
spec: {deep: [{containers: [{image: tagged}]}]}
