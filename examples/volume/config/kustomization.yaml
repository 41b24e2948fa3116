apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: volume-operator-system
resources:
- namespace.yaml
- rbac
- manager.yaml
- metrics.yaml
