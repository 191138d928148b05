apiVersion: v1
kind: Pod
metadata:
  name: start-error-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - /no/such/binary
