apiVersion: v1
kind: Pod
metadata:
  name: exit1-instant-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - exit 1
