apiVersion: v1
kind: Pod
metadata:
  name: exit0-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 0
