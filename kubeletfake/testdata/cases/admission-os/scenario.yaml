apiVersion: podsim/v1
kind: Scenario
name: admission-os
description: >-
  The pod is created with nodeName set, and is for Windows.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
