apiVersion: v1
kind: Pod
metadata:
  name: evict-ephemeral-storage-exit0
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; dd if=/dev/zero of=/tmp/f bs=1M count=20; trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
    resources:
      limits:
        ephemeral-storage: 5Mi
