# No Secret here: applying it again would blank a real one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: etcd-operator-system
resources:
- crd.yaml
- namespace.yaml
- rbac
- manager.yaml
