apiVersion: v1
kind: Pod
metadata:
  name: restart-all-alone
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
