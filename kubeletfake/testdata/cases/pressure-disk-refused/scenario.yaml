apiVersion: podsim/v1
kind: Scenario
name: pressure-disk-refused
description: >-
  The pod is created with nodeName set while the node is short of disk.
steps:
  - node: {action: pressure, resource: disk}
  - wait: 2s
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: relieve
  - wait: 8s
