# Generated from the requests that the operator makes in its tests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: website-operator
rules:
# create configmaps: an apply or update may create the object
# get configmaps: added by hand
# create services: an apply or update may create the object
# get services: added by hand
- apiGroups: [""]
  resources: [configmaps, services]
  verbs: [create, get, list, patch, watch]
# patch events: added by hand
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [website-operator-webhook]
  verbs: [get, list, patch, watch]
# create deployments.apps: an apply or update may create the object
# get deployments.apps: added by hand
- apiGroups: [apps]
  resources: [deployments]
  verbs: [create, get, list, patch, watch]
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
# get websites.examples.operatortoolkit.io: added by hand
- apiGroups: [examples.operatortoolkit.io]
  resources: [websites]
  verbs: [get, list, watch]
# update websites.examples.operatortoolkit.io/finalizers: a child sets blockOwnerDeletion
- apiGroups: [examples.operatortoolkit.io]
  resources: [websites/finalizers]
  verbs: [update]
- apiGroups: [examples.operatortoolkit.io]
  resources: [websites/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: website-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: website-operator
subjects:
- kind: ServiceAccount
  name: website-operator
  namespace: website-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: website-operator
  namespace: website-operator-system
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [website-operator-webhook-tls]
  verbs: [get, list, update, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: website-operator
  namespace: website-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: website-operator
subjects:
- kind: ServiceAccount
  name: website-operator
  namespace: website-operator-system
