apiVersion: v1
kind: Pod
metadata:
  name: delete-sigterm-143
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - exec sleep 3600
  shareProcessNamespace: true
