apiVersion: v1
kind: Namespace
metadata:
  name: volume-operator-system
  labels:
    app.kubernetes.io/name: volume-operator
    control-plane: controller-manager
