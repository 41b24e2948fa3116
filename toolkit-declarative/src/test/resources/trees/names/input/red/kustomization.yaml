resources: [../base]
namePrefix: red-
namespace: red
