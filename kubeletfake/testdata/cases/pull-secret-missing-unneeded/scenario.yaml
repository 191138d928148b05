apiVersion: podsim/v1
kind: Scenario
name: pull-secret-missing-unneeded
description: >-
  The pod's imagePullSecret does not exist, and its image is on the node.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
