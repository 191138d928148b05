apiVersion: v1
kind: Pod
metadata:
  name: rule-not-in-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: NotIn, values: [0, 2]}}]
