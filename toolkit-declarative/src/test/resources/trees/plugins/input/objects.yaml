apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec: {template: {spec: {containers: [{name: app, image: app, workingDir: /srv/app}]}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: binding}
subjects: [{kind: ServiceAccount, name: a}, {kind: ServiceAccount, name: b, namespace: own}, {kind: User, name: c}]
