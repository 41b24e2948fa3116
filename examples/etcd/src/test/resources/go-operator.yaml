# An installation of the Go operator, down to what applying config/ over it has to get along with.
apiVersion: v1
kind: Namespace
metadata: {name: etcd-operator-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: etcd-operator-controller-manager, namespace: etcd-operator-system}
spec:
  selector:
    matchLabels: {control-plane: controller-manager}
  template:
    metadata:
      labels: {control-plane: controller-manager}
    spec:
      serviceAccountName: etcd-operator-controller-manager
      containers:
      - {name: kube-rbac-proxy, image: "kube-rbac-proxy:local"}
      - {name: manager, image: "controller:latest", command: [/manager], args: [--leader-elect]}
