apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit0-always
description: >-
  app exits 0 on SIGTERM. Outside actions: at 5.4 s the kubelet found the node short; at 31.1 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 5.4s
  - node: {action: pressure, resource: memory}
  - wait: 25.7s
  - node: relieve
  - wait: 8s
