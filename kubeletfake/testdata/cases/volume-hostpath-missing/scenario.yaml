apiVersion: podsim/v1
kind: Scenario
name: volume-hostpath-missing
description: >-
  A hostPath of the type Directory is not on the node.
pods:
  - volumes: {data: {error: "hostPath type check failed: /absent is not a directory"}}
steps:
  - apply: {file: pod.yaml}
  - wait: 140s
