apiVersion: podsim/v1
kind: Scenario
name: unschedulable-selector
description: >-
  No node matches the node selector; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
