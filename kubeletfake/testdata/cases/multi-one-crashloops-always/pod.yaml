apiVersion: v1
kind: Pod
metadata:
  name: multi-one-crashloops-always
spec:
  restartPolicy: Always
  containers:
  - name: web
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 3; exit 1
