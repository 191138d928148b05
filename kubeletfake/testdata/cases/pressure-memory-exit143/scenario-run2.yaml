apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-exit143
description: >-
  app exits 143 on SIGTERM. Outside actions: at 7.5 s the kubelet found the node short; at 38.6 s it reported
  that this was over.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 7.5s
  - node: {action: pressure, resource: memory, outcome: unknown}
  - wait: 31.1s
  - node: relieve
  - wait: 8s
