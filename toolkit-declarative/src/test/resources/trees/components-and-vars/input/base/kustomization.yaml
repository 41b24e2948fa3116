resources: [objects.yaml]
vars:
- name: HOST
  objref: {apiVersion: v1, kind: Service, name: db}
- name: PORT
  objref: {apiVersion: v1, kind: Service, name: db}
  fieldref: {fieldpath: "spec.ports[0].port"}
