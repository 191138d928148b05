apiVersion: v1
kind: Pod
metadata:
  name: delete-readiness-fails-on-sigterm
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'touch /tmp/bad' TERM; while :; do sleep 3600 & wait; done
    readinessProbe:
      exec:
        command:
        - sh
        - -c
        - '! test -e /tmp/bad'
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 1
