apiVersion: v1
kind: Namespace
metadata:
  name: moat-system
  labels:
    app.kubernetes.io/name: moat-operator
