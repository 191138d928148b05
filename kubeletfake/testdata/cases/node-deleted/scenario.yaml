apiVersion: podsim/v1
kind: Scenario
name: node-deleted
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 8.0 s kubelet stopped and the Node object
  deleted.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: delete}
  - wait: 68.9s
