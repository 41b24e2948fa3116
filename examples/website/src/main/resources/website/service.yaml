apiVersion: v1
kind: Service
metadata:
  name: website
spec:
  ports:
  - name: http
    port: 80
    targetPort: http
