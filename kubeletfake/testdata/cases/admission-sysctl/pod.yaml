apiVersion: v1
kind: Pod
metadata:
  name: admission-sysctl
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
  securityContext:
    sysctls:
    - {name: net.core.somaxconn, value: "1024"}
