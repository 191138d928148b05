apiVersion: v1
kind: Pod
metadata:
  name: own-always-sandbox-killed-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Always
