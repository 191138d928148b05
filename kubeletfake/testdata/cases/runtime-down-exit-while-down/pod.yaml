apiVersion: v1
kind: Pod
metadata:
  name: runtime-down-exit-while-down
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 15; exit 3
