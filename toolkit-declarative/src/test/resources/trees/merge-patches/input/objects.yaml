apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  finalizers: [a, b]
  labels: {dropped: x, kept: x}
spec:
  paused:
  minReadySeconds: null
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
  template:
    spec:
      volumes: [{name: a}, {name: b}]
      hostAliases: [{ip: 127.0.0.1}]
      tolerations: [{key: old}]
      initContainers: [{image: nameless}]
      containers:
      - name: app
        args: [old]
        env: [{name: A}, {name: B, value: first}, {name: C, value: "3"}, {name: B, value: last}]
        ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}, {containerPort: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: app, labels: {tier: web}}
spec: {ports: [{port: 79}, {port: 80}]}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: app, labels: {tier: db, legacy: "yes"}}
spec:
  containers: [{name: a}]
  pod: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: doomed}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: renamed}
