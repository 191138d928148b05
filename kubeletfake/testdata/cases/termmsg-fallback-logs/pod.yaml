apiVersion: v1
kind: Pod
metadata:
  name: termmsg-fallback-logs
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - echo '{"level":"info","msg":"starting"}'; sleep 1; echo '{"level":"error","msg":"cannot reach database"}' >&2; sleep 1; exit 1
    terminationMessagePolicy: FallbackToLogsOnError
