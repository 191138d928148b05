apiVersion: v1
kind: Pod
metadata:
  name: delete-with-sidecar-finalizer
  finalizers:
  - example.com/hold
spec:
  restartPolicy: Always
  initContainers:
  - name: sidecar
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'sleep 2; exit 0' TERM; while :; do sleep 3600 & wait; done
    restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'sleep 2; exit 0' TERM; while :; do sleep 3600 & wait; done
