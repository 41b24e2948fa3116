apiVersion: ${apiGroup}/v1
kind: ${kind}
metadata:
  name: sample
spec:
  text: Hello
