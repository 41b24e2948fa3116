apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: demokeys.demokeys.cansupport.me
spec:
  group: demokeys.cansupport.me
  scope: Namespaced
  names:
    kind: DemoApiKey
    plural: demokeys
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Secret, type: string, jsonPath: .spec.secretName}
    - {name: Status, type: string, jsonPath: .status.status}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: Asks for a Secret with a random key.
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              secretName:
                description: The Secret to create in this namespace, unless it exists.
                type: string
          status:
            type: object
            properties:
              status:
                description: Reconciling, and Ready once the Secret exists.
                type: string
