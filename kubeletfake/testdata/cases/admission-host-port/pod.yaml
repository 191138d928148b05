apiVersion: v1
kind: Pod
metadata:
  name: admission-host-port
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    ports:
    - {containerPort: 80, hostPort: 8080}
  nodeName: node-1
