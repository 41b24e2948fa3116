apiVersion: v1
kind: Namespace
metadata:
  name: volume-sample
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: maps
  annotations:
    # For new data, change these two and the claimName together.
    volume-operator.pdok.nl/resource-suffix: maps-v1
    volume-operator.pdok.nl/blob-prefix: geopackages/maps/v1
    volume-operator.pdok.nl/volume-path: /data
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: maps
  template:
    metadata:
      labels:
        app.kubernetes.io/name: maps
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: maps
        image: busybox:1.37
        command: [sh, -c, ls -R /srv && exec sleep 365d]
        volumeMounts:
        - name: data
          mountPath: /srv
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: maps-v1
