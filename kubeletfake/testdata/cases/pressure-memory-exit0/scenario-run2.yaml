apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit0
description: >-
  app exits 0 on SIGTERM. Outside actions: at 14.2 s the kubelet found the node short; at 42.5 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 14.2s
  - node: {action: pressure, resource: memory, outcome: unknown}
  - wait: 28.3s
  - node: relieve
  - wait: 8s
