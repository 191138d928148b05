apiVersion: v1
kind: Pod
metadata:
  name: restart-all-from-sidecar
spec:
  restartPolicy: Never
  initContainers:
  - name: sidecar
    image: 127.0.0.1:5000/app:1
    restartPolicy: Always
    restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
