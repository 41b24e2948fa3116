# Stands in for the CRD that azure-volume-populator installs, in the tests and the demo.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azurevolumepopulators.volume.pdok.nl
spec:
  group: volume.pdok.nl
  scope: Namespaced
  names: {kind: AzureVolumePopulator, plural: azurevolumepopulators}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [blobPrefix, volumePath]
            properties:
              blobPrefix: {type: string}
              volumePath: {type: string}
              blobDownloadOptions:
                type: object
                properties:
                  blockSize: {type: integer, default: 4194304}
                  concurrency: {type: integer, default: 5}
