apiVersion: podsim/v1
kind: Scenario
name: startup-probe-delayed
description: >-
  The startup probe (period 2 s) passes from 6 s after the start; app keeps running.
pods:
  - containers:
      app: {runs: [{startedAfter: 6s}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
