apiVersion: v1
data:
  app.json: '{"db":{"port":5432},"z":"\u003c"}'
  app.yaml: |-
    # Settings.

    z: 'quoted' # Stays first.
    db:
      hosts: [a, b]
      port: 5432
      user: given
kind: ConfigMap
metadata:
  name: p-files
---
apiVersion: v1
kind: Service
metadata:
  name: p-db
spec:
  ports:
  - name: other
    port: 1
  - name: sql
    port: 5432
  selector:
    app: db
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    example.com/port: "5432"
  name: p-a
spec:
  containers:
  - env:
    - name: PORT
      value: "5432"
    image: db/app
    name: one
    ports:
    - containerPort: 5432
  - env:
    - name: PORT
      value: 5432
    image: app
    name: one-more
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    skip: "true"
  name: p-b
spec:
  nodeSelector:
    app: db
