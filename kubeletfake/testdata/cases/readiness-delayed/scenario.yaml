apiVersion: podsim/v1
kind: Scenario
name: readiness-delayed
description: >-
  The readiness probe (period 2 s) passes from 8 s after the start; app keeps running.
pods:
  - containers:
      app: {runs: [{readyAfter: 8s}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
