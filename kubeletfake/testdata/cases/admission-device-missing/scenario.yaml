apiVersion: podsim/v1
kind: Scenario
name: admission-device-missing
description: >-
  The pod is created with nodeName set, and asks for a device that the node has never had.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
