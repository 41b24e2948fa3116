# In a namespace and under a prefix of its own, so that it can overwrite nothing real.
apiVersion: v1
kind: Namespace
metadata:
  name: etcd-sample
---
apiVersion: etcd.dilshan.com/v1
kind: EtcdConfig
metadata:
  name: sample
spec:
  items:
  - key: /etcd-operator-sample/greeting
    value: hello
  - key: /etcd-operator-sample/settings.yaml
    value: |
      retries: 3
