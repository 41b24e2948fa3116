resources: [./service.yaml]
namespace: shop
configMapGenerator: [{name: settings}]
