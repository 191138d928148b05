apiVersion: podsim/v1
kind: Scenario
name: happy-always
description: >-
  app runs until stopped.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
