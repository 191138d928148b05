apiVersion: v1
kind: Pod
metadata:
  name: sidecar-crashing
spec:
  restartPolicy: Never
  initContainers:
  - name: sidecar
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 4; exit 1
    restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 50; exit 0
