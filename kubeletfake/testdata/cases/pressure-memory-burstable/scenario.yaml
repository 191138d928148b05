apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-burstable
description: >-
  app requests less memory than it uses, and exits 143 on SIGTERM. Outside actions: at 6.1 s the kubelet found
  the node short; at 31.1 s it reported that this was over.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6.1s
  - node: {action: pressure, resource: memory}
  - wait: 25s
  - node: relieve
  - wait: 8s
