apiVersion: podsim/v1
kind: Scenario
name: pressure-pid-unschedulable
description: >-
  The pod is created while the only node is short of process IDs. Outside actions: at 28.2 s the kubelet reported
  that this was over.
steps:
  - node: {action: pressure, resource: pid}
  - wait: 2s
  - apply: {file: pod.yaml}
  - wait: 28.2s
  - node: relieve
  - wait: 6s
