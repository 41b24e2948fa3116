apiVersion: v1
binaryData:
  binary.bin: AP/+AQ==
data:
  ALONE: ""
  EQUALS: a=b#c
  PLAIN: "1"
  QUOTED: '"2"'
  a: base
  b: overlay
  html: "<a href='&'>é\U0001F600</a>"
  number: "012"
  quoted: x
  renamed: |
    A text that is long enough for its base64 to be broken into more than one line.
  settings.env: |
    # A comment.
    PLAIN=1
      QUOTED="2"
    EQUALS=a=b#c
    ALONE
kind: ConfigMap
metadata:
  labels:
    both: shared
    shared: a
  name: merged-bm5426d4dd
  namespace: shop
---
apiVersion: v1
data:
  b: overlay
kind: ConfigMap
metadata:
  annotations:
    note: base
  labels:
    both: shared
    shared: a
  name: replaced-t4mk2fm5b6
  namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    both: shared
    shared: a
  name: empty-6ct58987ht
---
apiVersion: v1
data:
  a: b
immutable: true
kind: ConfigMap
metadata:
  labels:
    both: own
    shared: a
  name: plain
---
apiVersion: v1
data:
  long.txt: |
    QSB0ZXh0IHRoYXQgaXMgbG9uZyBlbm91Z2ggZm9yIGl0cyBiYXNlNjQgdG8gYmUgYnJva2
    VuIGludG8gbW9yZSB0aGFuIG9uZSBsaW5lLgo=
  short: eA==
kind: Secret
metadata:
  name: secret-cfb4475fd8
  namespace: shop
type: example.com/text
