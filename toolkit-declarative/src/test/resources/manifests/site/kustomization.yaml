resources:
- deployment.yaml
- service.yaml
configMapGenerator:
- name: html
  literals:
  - index.html=Hello
images:
- name: server
  newName: nginx
  newTag: "1.27"
