resources: [base]
components: [tls]
namePrefix: p-
sortOptions:
  order: legacy
  legacySortOptions: {orderFirst: [Pod], orderLast: [Secret]}
