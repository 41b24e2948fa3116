apiVersion: v1
kind: Pod
metadata:
  name: p-app
spec:
  containers:
  - args:
    - p-db:5432
    - $(HOST)
    - $(UNKNOWN)
    - $( $
    name: a
  hostname: $(HOST)
  volumes:
  - name: tls
    secret:
      secretName: p-tls-8khhmtk5kd
---
apiVersion: v1
kind: Service
metadata:
  name: p-db
spec:
  ports:
  - port: 5432
    targetPort: 5432
---
apiVersion: v1
data:
  key: eA==
kind: Secret
metadata:
  name: p-tls-8khhmtk5kd
type: Opaque
