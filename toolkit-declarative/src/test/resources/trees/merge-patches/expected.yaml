apiVersion: v1
kind: Secret
metadata:
  name: anew
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    patched: "true"
  labels:
    tier: web
  name: app
spec:
  ports:
  - port: 81
  - name: http
    port: 80
  - port: 79
text: trimmed
---
apiVersion: apps/v1
kind: Deployment
metadata:
  finalizers:
  - c
  - a
  - b
  labels:
    kept: x
  name: app
spec:
  minReadySeconds: null
  replicas: 2
  strategy:
    type: Recreate
  template:
    spec:
      containers:
      - name: sidecar
      - args:
        - new
        env:
        - name: C
          value: "4"
        - name: D
        - name: B
          value: last
        name: app
        ports:
        - containerPort: 9
          protocol: TCP
        - containerPort: 53
          protocol: TCP
        - containerPort: 53
          name: dns
          protocol: UDP
        - containerPort: 80
      initContainers:
      - image: nameless
      tolerations:
      - key: new
      volumes:
      - name: only
---
apiVersion: example.com/v1
kind: Widget
metadata:
  labels:
    legacy: "yes"
    tier: db
  name: app
spec:
  containers:
  - name: b
  pod:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
      - name: b
      - name: a
