apiVersion: v1
kind: Pod
metadata:
  name: volume-error-deleted-finalizer
  finalizers:
  - example.com/hold
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    volumeMounts:
    - {name: data, mountPath: /data}
  volumes:
  - name: data
    emptyDir: {}
