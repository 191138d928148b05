apiVersion: v1
kind: Pod
metadata:
  name: termmsg-file
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - echo "bad config" >/dev/termination-log; sleep 2; exit 3
