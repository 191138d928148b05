apiVersion: v1
kind: Pod
metadata:
  name: termmsg-fallback-logs-long
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - for i in $(seq 200); do printf '{"level":"info","n":"%03d","msg":"xxxxxxxxxxxxxx"}\n' $i; done; sleep 2; exit 1
    terminationMessagePolicy: FallbackToLogsOnError
