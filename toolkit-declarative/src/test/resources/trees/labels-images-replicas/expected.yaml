apiVersion: v1
kind: Service
metadata:
  annotations:
    note: "1e3"
  labels:
    common: "on"
    custom: d
    own: a
    selector: c
    template: b
  name: db
spec:
  selector:
    common: "on"
    selector: c
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    note: "1e3"
  labels:
    common: "on"
    custom: d
    own: a
    selector: c
    template: b
  name: db
spec:
  replicas: 3
  selector:
    matchLabels:
      common: "on"
      selector: c
  template:
    metadata:
      annotations:
        note: "1e3"
      labels:
        common: "on"
        selector: c
        template: b
    spec:
      containers:
      - image: other:1
      - image: pinned@sha256:cd
      - image: any-one:1-x-x
      initContainers:
      - image: tagged:1.2
      - image: tagged-not
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            a: b
            common: "on"
            selector: c
      volumes:
      - image:
          reference: tagged:1.2
        name: v
  volumeClaimTemplates:
  - metadata:
      labels:
        common: "on"
        selector: c
        template: b
      name: data
---
apiVersion: batch/v1
kind: CronJob
metadata:
  annotations:
    note: "1e3"
  labels:
    common: "on"
    custom: d
    own: a
    selector: c
    template: b
  name: nightly
spec:
  jobTemplate:
    metadata:
      annotations:
        note: "1e3"
      labels:
        common: "on"
        selector: c
        template: b
    spec:
      template:
        metadata:
          annotations:
            note: "1e3"
          labels:
            common: "on"
            selector: c
            template: b
        spec:
          containers:
          - image: any-two:1-x
---
apiVersion: example.com/v1
kind: Widget
metadata:
  annotations:
    note: "1e3"
  labels:
    common: "on"
    custom: d
    own: a
    selector: c
    template: b
  name: widget
spec:
  deep:
  - containers:
    - image: tagged:1.2
  labels:
    custom: d
