apiVersion: v1
kind: Namespace
metadata:
  name: ${artifactId}-system
  labels:
    app.kubernetes.io/name: ${artifactId}
