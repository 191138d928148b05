apiVersion: v1
kind: Pod
metadata:
  name: restart-all-from-init
spec:
  restartPolicy: Never
  initContainers:
  - name: init-a
    image: 127.0.0.1:5000/app:1
  - name: init-b
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
