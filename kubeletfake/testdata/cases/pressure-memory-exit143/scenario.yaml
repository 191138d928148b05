apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit143
description: >-
  app exits 143 on SIGTERM. Outside actions: at 14.1 s the kubelet found the node short; at 39.3 s it reported
  that this was over.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 14.1s
  - node: {action: pressure, resource: memory}
  - wait: 25.2s
  - node: relieve
  - wait: 8s
