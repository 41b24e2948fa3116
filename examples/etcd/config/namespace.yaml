apiVersion: v1
kind: Namespace
metadata:
  name: etcd-operator-system
  labels:
    app.kubernetes.io/name: etcd-operator
    control-plane: controller-manager
