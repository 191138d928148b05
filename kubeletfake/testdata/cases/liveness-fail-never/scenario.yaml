apiVersion: podsim/v1
kind: Scenario
name: liveness-fail-never
description: >-
  The liveness probe (period 2 s, threshold 2) starts failing 5 s after every start; app exits 143 on SIGTERM.
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 5s}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
