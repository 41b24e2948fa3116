resources: [base]
generatorOptions: {labels: {shared: a, both: shared}}
configMapGenerator:
- {name: merged, behavior: merge, literals: [b=overlay]}
- {name: replaced, behavior: replace, literals: [b=overlay]}
- name: plain
  literals: [a=b]
  options: {disableNameSuffixHash: true, immutable: true, labels: {both: own}}
- name: empty
