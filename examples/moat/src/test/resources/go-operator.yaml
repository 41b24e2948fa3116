# An installation of the Go operator, down to what applying config/ over it has to get along with.
apiVersion: v1
kind: Namespace
metadata: {name: moat-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: moat-operator, namespace: moat-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: moat-operator}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: moat-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: moat-operator}
subjects: [{kind: ServiceAccount, name: moat-operator, namespace: moat-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: moat-operator, namespace: moat-system}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: moat-operator, app.kubernetes.io/component: controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: moat-operator, app.kubernetes.io/component: controller}
    spec:
      serviceAccountName: moat-operator
      containers:
      - name: manager
        image: moat-operator:local
        args: [--leader-elect]
        ports: [{name: metrics, containerPort: 8080}, {name: healthz, containerPort: 8081}]
        livenessProbe: {httpGet: {path: /healthz, port: 8081}}
        readinessProbe: {httpGet: {path: /readyz, port: 8081}}
