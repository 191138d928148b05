apiVersion: podsim/v1
kind: Scenario
name: admission-outofcpu
description: >-
  The pod is created with nodeName set and asks for 100 CPUs on a node with 2; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
