apiVersion: v1
kind: Pod
metadata:
  name: oom-pid1-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exec dd if=/dev/zero of=/dev/null bs=200M count=1
    resources:
      limits:
        memory: 32Mi
