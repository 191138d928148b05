apiVersion: podsim/v1
kind: Scenario
name: sandbox-error
description: >-
  The network plugin always fails.
pods:
  - sandbox: {error: no IP addresses available}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
