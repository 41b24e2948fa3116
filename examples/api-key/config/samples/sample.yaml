apiVersion: v1
kind: Namespace
metadata:
  name: api-key-sample
---
apiVersion: demokeys.cansupport.me/v1alpha1
kind: DemoApiKey
metadata:
  name: seq
spec:
  secretName: seq-api-key
---
apiVersion: v1
kind: Secret
metadata:
  name: watched
  labels:
    app.kubernetes.io/managed-by: DemoOperator
stringData:
  greeting: hello
