apiVersion: v1
kind: Pod
metadata:
  name: admission-device-missing
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    resources:
      limits: {example.com/gpu: 1}
  nodeName: node-1
