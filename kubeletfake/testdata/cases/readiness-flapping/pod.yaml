apiVersion: v1
kind: Pod
metadata:
  name: readiness-flapping
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do touch /tmp/ok; sleep 8; rm /tmp/ok; sleep 8; done
    readinessProbe:
      exec:
        command:
        - sh
        - -c
        - test -e /tmp/ok
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 1
