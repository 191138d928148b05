apiVersion: v1
kind: Pod
metadata:
  name: admission-outofmemory
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    resources:
      requests: {memory: 1Ti}
  nodeName: node-1
