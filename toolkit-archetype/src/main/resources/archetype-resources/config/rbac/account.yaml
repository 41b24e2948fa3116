apiVersion: v1
kind: ServiceAccount
metadata:
  name: ${artifactId}
  # As in the bindings, so that kustomize moves them together.
  namespace: ${artifactId}-system
