apiVersion: v1
kind: Pod
metadata:
  name: steps-with-plain-sidecar
spec:
  restartPolicy: Never
  containers:
  - name: step-1
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - sleep 4; touch /w/1
    volumeMounts:
    - name: w
      mountPath: /w
  - name: step-2
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - until [ -e /w/1 ]; do sleep 0.5; done; sleep 4; touch /w/2
    volumeMounts:
    - name: w
      mountPath: /w
  - name: step-3
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - until [ -e /w/2 ]; do sleep 0.5; done; sleep 4; touch /w/3
    volumeMounts:
    - name: w
      mountPath: /w
  - name: sidecar
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - trap 'exit 0' TERM; while :; do sleep 3600 & wait; done
  volumes:
  - name: w
    emptyDir: {}
