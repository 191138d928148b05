apiVersion: v1
kind: Pod
metadata:
  name: own-never-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
