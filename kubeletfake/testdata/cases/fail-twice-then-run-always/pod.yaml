apiVersion: v1
kind: Pod
metadata:
  name: fail-twice-then-run-always
spec:
  restartPolicy: Always
  containers:
  - name: app
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - echo >>/w/n; [ $(wc -l </w/n) -ge 3 ] || { sleep 2; exit 1; }; trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
    volumeMounts:
    - name: w
      mountPath: /w
  volumes:
  - name: w
    emptyDir: {}
