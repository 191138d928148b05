apiVersion: v1
kind: Pod
metadata:
  name: own-never-liveness-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    livenessProbe: {httpGet: {port: 80}, periodSeconds: 2, failureThreshold: 1}
