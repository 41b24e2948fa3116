apiVersion: v1
kind: Namespace
metadata:
  name: blue
---
apiVersion: v1
kind: Namespace
metadata:
  name: red
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: all-app-blue
  namespace: blue
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: all-red-app
  namespace: red
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: all-app-blue
  namespace: blue
rules:
- resourceNames:
  - all-app-blue-4h2mbtbbt6
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: all-red-app
  namespace: red
rules:
- resourceNames:
  - all-red-app-4h2mbtbbt6
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: all-reader-blue
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: all-red-reader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: all-app-blue
  namespace: blue
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: all-reader-blue
subjects:
- kind: ServiceAccount
  name: all-app-blue
  namespace: blue
- kind: ServiceAccount
  name: default
  namespace: blue
- kind: ServiceAccount
  name: app
  namespace: other
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: all-red-app
  namespace: red
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: all-red-reader
subjects:
- kind: ServiceAccount
  name: all-red-app
  namespace: red
- kind: ServiceAccount
  name: default
  namespace: red
- kind: ServiceAccount
  name: app
  namespace: other
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: all-app-blue-4h2mbtbbt6
  namespace: blue
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: all-red-app-4h2mbtbbt6
  namespace: red
---
apiVersion: v1
data:
  a: Yg==
kind: Secret
metadata:
  name: all-app-blue-k695gkmbtk
  namespace: blue
type: Opaque
---
apiVersion: v1
data:
  a: Yg==
kind: Secret
metadata:
  name: all-red-app-k695gkmbtk
  namespace: red
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  name: all-app-blue
  namespace: blue
---
apiVersion: v1
kind: Service
metadata:
  name: all-red-app
  namespace: red
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: all-app-blue
  namespace: blue
spec:
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: all-app-blue-4h2mbtbbt6
        - secretRef:
            name: all-app-blue-k695gkmbtk
        name: app
      imagePullSecrets:
      - name: all-app-blue-k695gkmbtk
      - name: elsewhere
      serviceAccountName: all-app-blue
      volumes:
      - configMap:
          name: all-app-blue-4h2mbtbbt6
        name: a
      - name: b
        projected:
          sources:
          - secret:
              name: all-app-blue-k695gkmbtk
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: all-red-app
  namespace: red
spec:
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: all-red-app-4h2mbtbbt6
        - secretRef:
            name: all-red-app-k695gkmbtk
        name: app
      imagePullSecrets:
      - name: all-red-app-k695gkmbtk
      - name: elsewhere
      serviceAccountName: all-red-app
      volumes:
      - configMap:
          name: all-red-app-4h2mbtbbt6
        name: a
      - name: b
        projected:
          sources:
          - secret:
              name: all-red-app-k695gkmbtk
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: all-app-blue
  namespace: blue
spec:
  scaleTargetRef:
    kind: Deployment
    name: all-app-blue
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: all-red-app
  namespace: red
spec:
  scaleTargetRef:
    kind: Deployment
    name: all-red-app
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: all-app-blue
webhooks:
- clientConfig:
    service:
      name: all-app-blue
      namespace: blue
  name: a
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: all-red-app
webhooks:
- clientConfig:
    service:
      name: all-red-app
      namespace: red
  name: a
