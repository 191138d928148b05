apiVersion: v1
kind: Pod
metadata:
  name: node-lost-taint-eviction
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
  tolerations:
  - key: node.kubernetes.io/unreachable
    operator: Exists
    effect: NoExecute
    tolerationSeconds: 10
  - key: node.kubernetes.io/not-ready
    operator: Exists
    effect: NoExecute
    tolerationSeconds: 10
