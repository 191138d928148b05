apiVersion: v1
kind: Pod
metadata:
  name: poststart-fail-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 143' TERM; while :; do sleep 3600 & wait; done
    lifecycle:
      postStart:
        exec:
          command:
          - sh
          - -c
          - sleep 1; echo hook broke; exit 1
