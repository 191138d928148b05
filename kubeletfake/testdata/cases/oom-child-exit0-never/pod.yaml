apiVersion: v1
kind: Pod
metadata:
  name: oom-child-exit0-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; dd if=/dev/zero of=/dev/null bs=200M count=1; sleep 5; exit 0
    resources:
      limits:
        memory: 32Mi
