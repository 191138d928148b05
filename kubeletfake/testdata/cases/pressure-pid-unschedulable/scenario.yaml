apiVersion: podsim/v1
kind: Scenario
name: pressure-pid-unschedulable
description: >-
  The pod is created while the only node is short of process IDs.
steps:
  - node: {action: pressure, resource: pid}
  - wait: 2s
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: relieve
  - wait: 12s
