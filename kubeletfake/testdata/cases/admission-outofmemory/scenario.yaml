apiVersion: podsim/v1
kind: Scenario
name: admission-outofmemory
description: >-
  The pod is created with nodeName set, and asks for 1Ti of memory.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
