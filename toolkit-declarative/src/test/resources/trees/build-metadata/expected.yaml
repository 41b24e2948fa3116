apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    alpha.config.kubernetes.io/transformations: |
      - configuredIn: base/kustomization.yaml
        configuredBy:
          apiVersion: builtin
          kind: NamespaceTransformer
      - configuredIn: kustomization.yaml
        configuredBy:
          apiVersion: builtin
          kind: SuffixTransformer
      - configuredIn: labels.yaml
        configuredBy:
          apiVersion: builtin
          kind: LabelTransformer
          name: labels
          namespace: tools
    config.kubernetes.io/origin: |
      configuredIn: base/kustomization.yaml
      configuredBy:
        apiVersion: builtin
        kind: ConfigMapGenerator
  labels:
    a: b
    app.kubernetes.io/managed-by: kustomize-v5.8.1
  name: settings-s-6ct58987ht
  namespace: shop
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    alpha.config.kubernetes.io/transformations: |
      - configuredIn: base/kustomization.yaml
        configuredBy:
          apiVersion: builtin
          kind: NamespaceTransformer
      - configuredIn: kustomization.yaml
        configuredBy:
          apiVersion: builtin
          kind: SuffixTransformer
      - configuredIn: labels.yaml
        configuredBy:
          apiVersion: builtin
          kind: LabelTransformer
          name: labels
          namespace: tools
    config.kubernetes.io/origin: |
      path: base/service.yaml
  labels:
    a: b
    app.kubernetes.io/managed-by: kustomize-v5.8.1
  name: app-s
  namespace: shop
