apiVersion: v1
kind: Pod
metadata:
  name: termmsg-fallback-logs-many-lines
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - seq 200; sleep 2; exit 1
    terminationMessagePolicy: FallbackToLogsOnError
