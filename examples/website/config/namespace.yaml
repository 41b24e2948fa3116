apiVersion: v1
kind: Namespace
metadata:
  name: website-operator-system
  labels:
    app.kubernetes.io/name: website-operator
