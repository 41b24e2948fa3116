bases: [../base]
nameSuffix: -blue
namespace: blue
