apiVersion: podsim/v1
kind: Scenario
name: volume-claim-missing
description: >-
  The pod is created with nodeName set, and its claim does not exist.
steps:
  - apply: {file: pod.yaml}
  - wait: 140s
