apiVersion: podsim/v1
kind: Scenario
name: admission-nodeaffinity
description: >-
  The pod is created with nodeName set and a node selector that the node does not match; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
