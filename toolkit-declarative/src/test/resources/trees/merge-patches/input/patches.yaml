apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  finalizers: [c, a]
  labels: {dropped: null}
spec:
  replicas: 2
  strategy: {$patch: replace, type: Recreate}
  template:
    spec:
      volumes: [{name: only}, {$patch: replace}]
      hostAliases: [{$patch: delete}]
      tolerations: [{key: new}]
      containers:
      - name: sidecar
      - name: app
        args: [new]
        env: [{name: C, value: 4}, {name: A, $patch: delete}, {name: D, value: null}]
        ports: [{containerPort: 53, protocol: UDP, name: dns}, {containerPort: 9, protocol: TCP}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {ports: [{port: 81}, {port: 80, name: http}]}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: app}
spec:
  containers: [{name: b}]
  pod: {spec: {containers: [{name: b}]}}
