# Generated from the requests that the operator makes in its tests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: greeter
rules:
# create configmaps: an apply or update may create the object
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: greeter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: greeter
subjects:
- kind: ServiceAccount
  name: greeter
  namespace: greeter-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: greeter
  namespace: greeter-system
rules:
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [settings]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: greeter
  namespace: greeter-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: greeter
subjects:
- kind: ServiceAccount
  name: greeter
  namespace: greeter-system
