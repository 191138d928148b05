apiVersion: v1
kind: Pod
metadata:
  name: deadline-imagepullbackoff
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:missing
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
  activeDeadlineSeconds: 20
