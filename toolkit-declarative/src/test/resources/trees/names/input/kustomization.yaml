resources: [red, blue]
namePrefix: all-
