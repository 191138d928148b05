apiVersion: v1
kind: Pod
metadata:
  name: restart-all-with-init
spec:
  restartPolicy: Never
  initContainers:
  - name: init
    image: 127.0.0.1:5000/app:1
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
  - name: other
    image: 127.0.0.1:5000/app:1
