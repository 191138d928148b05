apiVersion: podsim/v1
kind: Scenario
name: liveness-fail-exit0-onfailure
description: >-
  The liveness probe (period 2 s, threshold 2) starts failing 5 s after every start; app exits 0 on SIGTERM.
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 5s}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
