apiVersion: v1
kind: Pod
metadata:
  name: image-invalid-name
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/Bad/Name:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
