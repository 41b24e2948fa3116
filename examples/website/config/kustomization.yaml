apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: website-operator-system
resources:
- crd.yaml
- namespace.yaml
- rbac
- manager.yaml
- webhooks.yaml
- metrics.yaml
