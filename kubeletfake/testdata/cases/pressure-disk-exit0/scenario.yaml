apiVersion: podsim/v1
kind: Scenario
name: pressure-disk-exit0
description: >-
  app exits 0 on SIGTERM. Outside actions: at 13.2 s the kubelet found the node short; at 41.5 s it reported
  that this was over.
steps:
  - apply: {file: pod.yaml}
  - wait: 13.2s
  - node: {action: pressure, resource: disk}
  - wait: 28.3s
  - node: relieve
  - wait: 8s
