apiVersion: v1
kind: Pod
metadata:
  name: init-fail-never
spec:
  restartPolicy: Never
  initContainers:
  - name: init
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 1
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
