apiVersion: podsim/v1
kind: Scenario
name: unschedulable-cpu
description: >-
  The pod asks for 100 CPUs and the only node has 2; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
