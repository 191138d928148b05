apiVersion: podsim/v1
kind: Scenario
name: sidecar-startup-probe
description: >-
  The startup probe of the native sidecar (period 2 s) passes from 6 s after its start; both containers run
  until stopped.
pods:
  - containers:
      sidecar: {runs: [{startedAfter: 6s}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
