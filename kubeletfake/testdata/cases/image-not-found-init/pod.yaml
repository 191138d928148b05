apiVersion: v1
kind: Pod
metadata:
  name: image-not-found-init
spec:
  restartPolicy: Always
  initContainers:
  - name: init
    image: 127.0.0.1:5000/busybox:missing
    command:
    - sh
    - -c
    - sleep 2; exit 0
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
