apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit0
description: >-
  app exits 0 on SIGTERM. Outside actions: at 6.6 s the kubelet found the node short; at 37.7 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 6.6s
  - node: {action: pressure, resource: memory}
  - wait: 31.1s
  - node: relieve
  - wait: 8s
