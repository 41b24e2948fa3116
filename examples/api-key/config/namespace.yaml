apiVersion: v1
kind: Namespace
metadata:
  name: api-key-operator-system
  labels:
    app.kubernetes.io/name: api-key-operator
