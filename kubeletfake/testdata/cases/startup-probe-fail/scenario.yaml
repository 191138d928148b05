apiVersion: podsim/v1
kind: Scenario
name: startup-probe-fail
description: >-
  The startup probe (period 2 s, threshold 3) never passes; app exits 143 on SIGTERM.
pods:
  - containers:
      app: {runs: [{startedAfter: 1h}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
