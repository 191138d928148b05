apiVersion: v1
kind: Pod
metadata:
  name: termmsg-over-4096-four-containers
spec:
  restartPolicy: Never
  containers:
  - name: a
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - for i in $(seq 1000); do printf '%05d\n' $i; done >/dev/termination-log; sleep 2; exit 1
  - name: b
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - for i in $(seq 1000); do printf '%05d\n' $i; done >/dev/termination-log; sleep 2; exit 1
  - name: c
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - for i in $(seq 1000); do printf '%05d\n' $i; done >/dev/termination-log; sleep 2; exit 1
  - name: d
    image: 127.0.0.1:5000/busybox:1
    command:
    - sh
    - -c
    - for i in $(seq 1000); do printf '%05d\n' $i; done >/dev/termination-log; sleep 2; exit 1
