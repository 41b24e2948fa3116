apiVersion: v1
kind: ConfigMap
metadata:
  name: item
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: json
---
apiVersion: v1
data:
  noFinalLineBreak: text
kind: ConfigMap
metadata:
  name: last
---
alias:
  a: 1
  list:
  - 1
anchor:
  a: 1
  list:
  - 1
apiVersion: example.com/v1
blankInFlow:
  a: ""
booleans:
- true
- false
day: "2020-01-02T00:00:00Z"
escapes: "tab\there\r\n é \U0001F600"
floats:
- 1000
- 1
- 1.5
- 0.5
- 89
folded: one two
foldedFromIndent: |2
    one
  two three
foldedWithIndent: |+
  one

    two
  three


integers:
- 10
- 10
- 31
- 3
- 1000
- 1
- 0
- 9007199254740993
kept: |+
  text

kind: Values
merged:
  a: 9
  b: 2
  list:
  - 1
metadata:
  annotations:
    flag: "true"
    number: "1.0"
  name: values
nulls:
- null
- null
strings:
- "on"
- "yes"
- "n"
- "1e3"
- "012"
- "1:30"
- "1:30"
- 0x
- ""
- ' a'
- 'a: b'
- '#'
- "~"
tagged:
- "1"
- 2
- 3
- hi
time: "2020-01-02T03:04:05Z"
