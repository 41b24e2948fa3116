apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
secretGenerator: [{name: tls, literals: [key=x]}]
patches:
- patch: "{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {volumes: [{name: tls, secret: {secretName: tls}}]}}"
