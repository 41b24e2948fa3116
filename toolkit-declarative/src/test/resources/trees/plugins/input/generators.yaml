apiVersion: builtin
kind: ConfigMapGenerator
metadata: {name: settings}
literals: [a=b]
---
apiVersion: builtin
kind: SecretGenerator
metadata: {name: secret, namespace: own}
literals: [a=b]
---
apiVersion: builtin
kind: IAMPolicyGenerator
metadata: {name: identity}
cloud: gke
kubernetesService: {name: app}
serviceAccount: {name: google, projectId: project}
