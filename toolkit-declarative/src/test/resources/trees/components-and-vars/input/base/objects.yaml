apiVersion: v1
kind: Service
metadata: {name: db}
spec: {ports: [{port: 5432, targetPort: $(PORT)}]}
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  hostname: $(HOST)
  containers: [{name: a, args: ["$(HOST):$(PORT)", $$(HOST), $(UNKNOWN), "$( $"]}]
