apiVersion: v1
kind: Pod
metadata:
  name: own-never-init-always
spec:
  restartPolicy: Always
  initContainers:
  - name: init
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
