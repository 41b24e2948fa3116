apiVersion: v1
kind: ServiceAccount
metadata:
  name: website-operator
  # As in the bindings, so that kustomize moves them together.
  namespace: website-operator-system
