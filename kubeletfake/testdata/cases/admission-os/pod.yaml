apiVersion: v1
kind: Pod
metadata:
  name: admission-os
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
  nodeName: node-1
  os: {name: windows}
