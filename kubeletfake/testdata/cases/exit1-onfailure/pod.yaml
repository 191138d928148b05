apiVersion: v1
kind: Pod
metadata:
  name: exit1-onfailure
spec:
  restartPolicy: OnFailure
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 2; exit 1
