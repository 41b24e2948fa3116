apiVersion: example.com/v1
kind: Widget
metadata:
  labels:
    app: a
  name: p-widget
  namespace: shop
spec:
  image: app:new
  parts:
  - id: b
  - id: a
  secretRef:
    name: p-secret
  selector:
    app: a
  settings: p-settings
  size: 2
  target:
    namespace: shop
---
apiVersion: example.com/v1
kind: Region
metadata:
  labels:
    app: a
  name: p-north
---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app: a
  name: p-secret
  namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app: a
  name: p-settings
  namespace: shop
