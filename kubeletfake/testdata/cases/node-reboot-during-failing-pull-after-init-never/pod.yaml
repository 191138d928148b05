apiVersion: v1
kind: Pod
metadata:
  name: node-reboot-during-failing-pull-after-init-never
spec:
  restartPolicy: Never
  initContainers:
  - name: init
    image: 127.0.0.1:5000/app:1
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
