apiVersion: v1
kind: Pod
metadata:
  name: delete-crashloop-finalizer
  finalizers:
  - example.com/hold
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 1
