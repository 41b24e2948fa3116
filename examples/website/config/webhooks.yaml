# ConfigTest compares the configurations with the code. The operator fills in their caBundle.
apiVersion: v1
kind: Service
metadata:
  name: website-operator-webhook
spec:
  selector:
    app.kubernetes.io/name: website-operator
  ports:
  - port: 443
    targetPort: webhook
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: website-operator-webhook
webhooks:
- name: mutate.websites.v1.examples.operatortoolkit.io
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Fail
  clientConfig:
    service:
      namespace: website-operator-system
      name: website-operator-webhook
      path: /mutate-examples-operatortoolkit-io-v1-website
  rules:
  - apiGroups: [examples.operatortoolkit.io]
    apiVersions: [v1]
    resources: [websites]
    operations: [CREATE, UPDATE]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: website-operator-webhook
webhooks:
- name: validate.websites.v1.examples.operatortoolkit.io
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Fail
  clientConfig:
    service:
      namespace: website-operator-system
      name: website-operator-webhook
      path: /validate-examples-operatortoolkit-io-v1-website
  rules:
  - apiGroups: [examples.operatortoolkit.io]
    apiVersions: [v1]
    resources: [websites]
    operations: [CREATE, UPDATE]
