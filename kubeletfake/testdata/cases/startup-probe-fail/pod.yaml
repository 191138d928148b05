apiVersion: v1
kind: Pod
metadata:
  name: startup-probe-fail
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 143' TERM; while :; do sleep 3600 & wait; done
    startupProbe:
      exec:
        command:
        - sh
        - -c
        - exit 1
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 3
