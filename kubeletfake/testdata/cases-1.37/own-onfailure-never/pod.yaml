apiVersion: v1
kind: Pod
metadata:
  name: own-onfailure-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: OnFailure
