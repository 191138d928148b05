apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-delete-while-down-finalizer
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 39.9 s kubelet stopped; at 51.9 s pod
  deleted with its default grace; at 59.9 s kubelet started; at 74.9 s finalizer removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
  - node: {action: down}
  - wait: 12s
  - delete: {}
  - wait: 8s
  - node: {action: up}
  - wait: 15s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 15.1s
