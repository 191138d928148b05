apiVersion: v1
kind: Pod
metadata:
  name: own-never-one-of-two-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
  - name: other
    image: 127.0.0.1:5000/app:1
