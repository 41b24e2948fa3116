apiVersion: v1
kind: ServiceAccount
metadata:
  name: api-key-operator
  # As in the bindings, so that kustomize moves them together.
  namespace: api-key-operator-system
