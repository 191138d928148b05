apiVersion: podsim/v1
kind: Scenario
name: node-lost-recovers
description: >-
  The pod has the default 300 s tolerations; app runs until stopped and exits 0 on SIGTERM. Outside actions:
  at 8.0 s kubelet stopped (containers keep running); at 120.0 s kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 112s
  - node: {action: up}
  - wait: 25s
