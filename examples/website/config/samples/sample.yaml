apiVersion: v1
kind: Namespace
metadata:
  name: website-sample
---
apiVersion: examples.operatortoolkit.io/v1
kind: Website
metadata:
  name: hello
spec:
  html: <h1>Hello</h1>
