apiVersion: example.com/v1
kind: Values
metadata:
  name: values
  annotations: {number: 1.0, flag: true, config.kubernetes.io/index: "1"}
strings: [on, yes, n, "1e3", "012", "1:30", 1:30, 0x, "", " a", "a: b", "#", "~"]
integers: [012, 0o12, 0x1F, 0b11, 1_000, +1, -0, 9007199254740993]
floats: [1e3, 1.0, 1.50, .5, 089]
nulls: [~, Null]
booleans: [TRUE, False]
tagged: [!!str 1, !!int "2", !!float 3, !!binary aGk=]
day: 2020-01-02
time: 2020-01-02 03:04:05
blankInFlow: {a: }
escapes: "tab\there\r\n é 😀"
anchor: &anchor {a: 1, list: [1]}
alias: *anchor
merged:
  <<: [{b: 2}, *anchor]
  a: 9
kept: |+
  text

folded: >-
  one
  two
foldedWithIndent: >+
  one
    two
  three

foldedFromIndent: >2
    one
  two

  three
---
# Nothing here.
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: item, annotations: {}}}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: local
    annotations: {config.kubernetes.io/local-config: "true"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: last
data:
  noFinalLineBreak: |
    text