apiVersion: v1
kind: Service
metadata:
  name: api-key-operator-metrics
  labels:
    app.kubernetes.io/name: api-key-operator
spec:
  selector:
    app.kubernetes.io/name: api-key-operator
  ports:
  - name: https
    port: 8443
    targetPort: metrics
---
# Bind this to the service account that scrapes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: api-key-operator-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
