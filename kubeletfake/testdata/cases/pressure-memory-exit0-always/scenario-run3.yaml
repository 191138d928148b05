apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit0-always
description: >-
  app exits 0 on SIGTERM. Outside actions: at 12.7 s the kubelet found the node short; at 43.0 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 12.7s
  - node: {action: pressure, resource: memory, outcome: unknown}
  - wait: 30.3s
  - node: relieve
  - wait: 8s
