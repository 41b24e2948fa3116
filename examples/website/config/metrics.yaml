apiVersion: v1
kind: Service
metadata:
  name: website-operator-metrics
  labels:
    app.kubernetes.io/name: website-operator
spec:
  selector:
    app.kubernetes.io/name: website-operator
  ports:
  - name: https
    port: 8443
    targetPort: metrics
---
# Bind this to the service account that scrapes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: website-operator-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
