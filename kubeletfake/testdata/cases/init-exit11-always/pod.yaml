apiVersion: v1
kind: Pod
metadata:
  name: init-exit11-always
spec:
  restartPolicy: Always
  initContainers:
  - name: init-a
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 0
  - name: init-b
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 11
  - name: init-c
    image: 127.0.0.1:5000/busybox:1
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
