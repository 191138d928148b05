apiVersion: v1
kind: Pod
metadata:
  name: termmsg-file-exit0
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - printf '[{"key":"result","value":"ok"}]' >/dev/termination-log; sleep 2; exit 0
