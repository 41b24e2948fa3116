apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: api-key-sample
resources:
- sample.yaml
