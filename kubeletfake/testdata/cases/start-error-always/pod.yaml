apiVersion: v1
kind: Pod
metadata:
  name: start-error-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - /no/such/binary
