apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: api-key-operator-system
resources:
- crd.yaml
- namespace.yaml
- rbac
- manager.yaml
- metrics.yaml
