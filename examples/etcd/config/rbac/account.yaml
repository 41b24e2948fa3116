apiVersion: v1
kind: ServiceAccount
metadata:
  name: etcd-operator-controller-manager
  # As in the bindings, so that kustomize moves them together.
  namespace: etcd-operator-system
