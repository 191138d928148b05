apiVersion: v1
kind: Pod
metadata:
  name: kubelet-restart-startup-probe
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    startupProbe: {httpGet: {port: 80}, periodSeconds: 2}
