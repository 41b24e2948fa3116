apiVersion: v1
immutable: true
kind: ConfigMap
metadata:
  annotations:
    example.com/a~b: "1"
  name: p-renamed
---
apiVersion: v1
kind: Pod
metadata:
  name: p-pod
spec:
  containers:
  - args:
    - b
    - d
    - a
    name: a
  initContainers:
  - args:
    - "on"
    - d
    - a
    name: a
  volumes:
  - configMap:
      name: p-renamed
    name: a
