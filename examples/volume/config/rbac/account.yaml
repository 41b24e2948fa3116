apiVersion: v1
kind: ServiceAccount
metadata:
  name: volume-operator-controller-manager
  # As in the bindings, so that kustomize moves them together.
  namespace: volume-operator-system
