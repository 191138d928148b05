apiVersion: v1
kind: Pod
metadata:
  name: startup-probe-delayed
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 6; touch /tmp/ok; trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
    startupProbe:
      exec:
        command:
        - sh
        - -c
        - test -e /tmp/ok
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 30
