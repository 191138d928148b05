apiVersion: v1
kind: Pod
metadata:
  name: liveness-fail-exit0-onfailure
spec:
  restartPolicy: OnFailure
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; sleep 5; touch /tmp/bad; while :; do sleep 3600 & wait; done
    livenessProbe:
      exec:
        command:
        - sh
        - -c
        - '! test -e /tmp/bad'
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 2
