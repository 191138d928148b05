apiVersion: podsim/v1
kind: Scenario
name: readiness-flapping
description: >-
  The readiness probe (period 2 s, threshold 1) passes for 8 s and fails for 8 s in turn, from the start; app
  keeps running.
steps:
  - apply: {file: pod.yaml}
  - wait: 8.8s
  - probe: {readiness: false}
  - wait: 8s
  - probe: {readiness: true}
  - wait: 8s
  - probe: {readiness: false}
  - wait: 8s
  - probe: {readiness: true}
  - wait: 8s
  - probe: {readiness: false}
  - wait: 4.2s
