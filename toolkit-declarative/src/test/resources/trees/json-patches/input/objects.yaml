apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: v1
kind: Pod
metadata: {name: pod}
spec:
  volumes: [{name: a, configMap: {name: settings}}]
  containers: [{name: a, args: [a, b, c]}]
