apiVersion: apps/v1
kind: Deployment
metadata:
  name: website
spec:
  template:
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
        # With this and the two scratch directories, the stock nginx image needs no root.
        sysctls:
        - {name: net.ipv4.ip_unprivileged_port_start, value: "80"}
      containers:
      - name: server
        image: nginx
        ports:
        - {name: http, containerPort: 80}
        readinessProbe:
          httpGet: {path: /, port: http}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: html, mountPath: /usr/share/nginx/html}
        - {name: cache, mountPath: /var/cache/nginx}
        - {name: run, mountPath: /run}
      volumes:
      - {name: html, configMap: {name: website}}
      - {name: cache, emptyDir: {}}
      - {name: run, emptyDir: {}}
