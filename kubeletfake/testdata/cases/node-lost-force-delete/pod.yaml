apiVersion: v1
kind: Pod
metadata:
  name: node-lost-force-delete
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
