apiVersion: v1
kind: Pod
metadata:
  name: rule-unmatched-never
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
