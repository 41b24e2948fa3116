resources: [values.yaml, tabs.json]
