# Both names are the Go operator's, so that whatever scrapes it carries on.
apiVersion: v1
kind: Service
metadata:
  name: volume-operator-controller-manager-metrics-service
  labels:
    app.kubernetes.io/name: volume-operator
    control-plane: controller-manager
spec:
  selector:
    app.kubernetes.io/name: volume-operator
    control-plane: controller-manager
  ports:
  - name: https
    port: 8443
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: volume-operator-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
