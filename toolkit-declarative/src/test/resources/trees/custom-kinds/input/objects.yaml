apiVersion: example.com/v1
kind: Widget
metadata: {name: widget}
spec:
  image: app
  settings: settings
  secretRef: {name: secret}
  selector: {}
  parts: [{id: a}]
---
apiVersion: example.com/v1
kind: Region
metadata: {name: north}
---
apiVersion: v1
kind: Secret
metadata: {name: secret}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
