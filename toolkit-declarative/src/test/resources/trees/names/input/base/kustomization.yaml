resources: [objects.yaml]
configMapGenerator: [{name: app, literals: [a=b]}]
secretGenerator: [{name: app, literals: [a=b]}]
