apiVersion: v1
kind: Pod
metadata:
  name: evict-emptydir-sizelimit
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; dd if=/dev/zero of=/w/f bs=1M count=20; trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
    volumeMounts:
    - name: w
      mountPath: /w
  volumes:
  - name: w
    emptyDir:
      sizeLimit: 5Mi
