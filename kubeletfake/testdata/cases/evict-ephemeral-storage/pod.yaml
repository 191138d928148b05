apiVersion: v1
kind: Pod
metadata:
  name: evict-ephemeral-storage
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; dd if=/dev/zero of=/tmp/f bs=1M count=20; while :; do sleep 3600 & wait; done
    resources:
      limits:
        ephemeral-storage: 5Mi
