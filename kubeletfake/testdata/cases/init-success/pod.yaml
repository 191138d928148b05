apiVersion: v1
kind: Pod
metadata:
  name: init-success
spec:
  restartPolicy: Always
  initContainers:
  - name: init-a
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 3; exit 0
  - name: init-b
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 3; exit 0
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
