apiVersion: podsim/v1
kind: Scenario
name: nodename-preset
description: >-
  The pod is created with nodeName set; app runs until stopped.
steps:
  - apply: {file: pod.yaml}
  - wait: 12s
