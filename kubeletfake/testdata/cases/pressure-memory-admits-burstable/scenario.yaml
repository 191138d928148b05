apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-admits-burstable
description: >-
  The pod is created while the node is short of memory. It requests some, and exits 143 on SIGTERM.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - node: {action: pressure, resource: memory}
  - wait: 2s
  - apply: {file: pod.yaml}
  - wait: 25s
  - node: relieve
  - wait: 8s
