# In a namespace of its own, so that it can never overwrite or roll a real Moat.
apiVersion: v1
kind: Namespace
metadata:
  name: moat-sample
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: moat
  labels:
    app.kubernetes.io/name: moat
data:
  config.yaml: |
    mode: block
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: moat
  labels:
    app.kubernetes.io/name: moat
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: moat
  template:
    metadata:
      labels:
        app.kubernetes.io/name: moat
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      # Stands in for a program that reads its configuration only when it starts.
      - name: moat
        image: busybox:1.37
        command: [sh, -c, cat /etc/moat/config.yaml && exec sleep 365d]
        volumeMounts:
        - name: config
          mountPath: /etc/moat
      volumes:
      - name: config
        configMap:
          name: moat
