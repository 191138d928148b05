apiVersion: v1
kind: Pod
metadata:
  name: pressure-memory-admits-burstable
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    resources:
      requests: {memory: 64Mi}
  nodeName: node-1
