apiVersion: v1
kind: Pod
metadata: {name: p, namespace: samples}
spec:
  restartPolicy: Never
  containers: [{name: app, image: app}]
