apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit0-always
description: >-
  app exits 0 on SIGTERM. Outside actions: at 10.7 s the kubelet found the node short; at 42.1 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 10.7s
  - node: {action: pressure, resource: memory}
  - wait: 31.4s
  - node: relieve
  - wait: 8s
