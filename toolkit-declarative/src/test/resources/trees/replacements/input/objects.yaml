apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  selector: {app: db}
  ports: [{name: other, port: 1}, {name: sql, port: 5432}]
---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
  - {name: one, image: app, env: [{name: PORT, value: "0"}]}
  - {name: one-more, image: app}
---
apiVersion: v1
kind: Pod
metadata: {name: b, labels: {skip: "true"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  app.json: '{"z": "<", "db": {"port": 0}}'
  app.yaml: |
    # Settings.

    z: 'quoted'   # Stays first.
    db:
        hosts: [a,   b]
        port: 0
