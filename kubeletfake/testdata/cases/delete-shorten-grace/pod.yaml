apiVersion: v1
kind: Pod
metadata:
  name: delete-shorten-grace
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - while :; do sleep 3600 & wait; done
