apiVersion: v1
kind: Pod
metadata:
  name: kubelet-restart-one-unready
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    readinessProbe: {httpGet: {port: 80}, periodSeconds: 2}
  - name: other
    image: 127.0.0.1:5000/app:1
    readinessProbe: {httpGet: {port: 81}, periodSeconds: 2}
