apiVersion: podsim/v1
kind: Scenario
name: sandbox-error-recovers-never
description: >-
  The network plugin fails twice.
pods:
  - sandbox: {error: no IP addresses available, times: 2}
steps:
  - apply: {file: pod.yaml}
  - wait: 45s
