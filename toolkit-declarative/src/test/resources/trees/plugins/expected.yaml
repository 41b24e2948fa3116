apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    count: "1"
    iam.gke.io/gcp-service-account: google@project.iam.gserviceaccount.com
  name: app
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    count: "1"
  name: binding
subjects:
- kind: ServiceAccount
  name: a
  namespace: shop
- kind: ServiceAccount
  name: b
  namespace: own
- kind: User
  name: c
---
apiVersion: v1
data:
  a: p-app-s
kind: ConfigMap
metadata:
  annotations:
    count: "1"
  name: settings-kh95tctc97
  namespace: shop
---
apiVersion: v1
data:
  a: Yg==
kind: Secret
metadata:
  annotations:
    count: "1"
  name: secret-k695gkmbtk
  namespace: own
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    count: "1"
  labels:
    flag: "true"
  name: p-app-s
  namespace: shop
spec:
  minReadySeconds: 1
  paused: true
  replicas: 4
  revisionHistoryLimit: 2
  template:
    spec:
      containers:
      - image: app:new
        name: app
        workingDir: /srv/added/app
