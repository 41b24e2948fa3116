apiVersion: v1
kind: ServiceAccount
metadata:
  name: moat-operator
  # As in the bindings, so that kustomize moves them together.
  namespace: moat-system
