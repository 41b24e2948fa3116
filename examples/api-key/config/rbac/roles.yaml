# Generated from the requests that the operator makes in its tests. Do not edit.
# Warning: The ClusterRole can read every Secret in the cluster; a label selector does not limit that. Watch named namespaces, or read Secrets by a fixed name.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: api-key-operator
rules:
# patch events: added by hand
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
# create secrets: an apply or update may create the object
# get secrets: added by hand
- apiGroups: [""]
  resources: [secrets]
  verbs: [create, get, list, patch, watch]
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
# get demokeys.demokeys.cansupport.me: added by hand
- apiGroups: [demokeys.cansupport.me]
  resources: [demokeys]
  verbs: [get, list, watch]
- apiGroups: [demokeys.cansupport.me]
  resources: [demokeys/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: api-key-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: api-key-operator
subjects:
- kind: ServiceAccount
  name: api-key-operator
  namespace: api-key-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: api-key-operator
  namespace: api-key-operator-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: api-key-operator
  namespace: api-key-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: api-key-operator
subjects:
- kind: ServiceAccount
  name: api-key-operator
  namespace: api-key-operator-system
