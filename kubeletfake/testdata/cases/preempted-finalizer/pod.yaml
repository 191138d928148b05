apiVersion: v1
kind: Pod
metadata:
  name: preempted-finalizer
  finalizers:
  - example.com/hold
spec:
  restartPolicy: Never
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'sleep 2; exit 143' TERM; while :; do sleep 3600 & wait; done
    resources:
      requests:
        cpu: 1200m
