# As much of the Go operator's installation as an upgrade has to replace.
apiVersion: v1
kind: Namespace
metadata: {name: volume-operator-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: volume-operator-controller-manager, namespace: volume-operator-system}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: volume-operator, control-plane: controller-manager}
  template:
    metadata:
      labels: {app.kubernetes.io/name: volume-operator, control-plane: controller-manager}
    spec:
      serviceAccountName: volume-operator-controller-manager
      containers:
      - name: manager
        image: pdok/volume-operator:latest
        command: [/manager]
        resources:
          limits: {cpu: 500m, memory: 128Mi}
