apiVersion: v1
kind: ServiceAccount
metadata:
  name: moat-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: moat-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: moat-operator
subjects:
- kind: ServiceAccount
  name: moat-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: moat-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: moat-operator
subjects:
- kind: ServiceAccount
  name: moat-operator
