# Generated from the requests that the operator makes in its tests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: volume-operator
rules:
# patch events: added by hand
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
# create persistentvolumeclaims: an apply or update may create the object
# get persistentvolumeclaims: added by hand
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [create, delete, get, list, patch, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [delete, get, list, watch]
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
# create azurevolumepopulators.volume.pdok.nl: an apply or update may create the object
# get azurevolumepopulators.volume.pdok.nl: added by hand
- apiGroups: [volume.pdok.nl]
  resources: [azurevolumepopulators]
  verbs: [create, delete, get, list, patch, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: volume-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: volume-operator
subjects:
- kind: ServiceAccount
  name: volume-operator-controller-manager
  namespace: volume-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: volume-operator
  namespace: volume-operator-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: volume-operator
  namespace: volume-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: volume-operator
subjects:
- kind: ServiceAccount
  name: volume-operator-controller-manager
  namespace: volume-operator-system
