apiVersion: podsim/v1
kind: Scenario
name: sidecar-job-completes
description: >-
  The native sidecar runs until stopped and exits 0 on SIGTERM; app exits 0 after 5 s.
pods:
  - containers:
      app: {runs: [{after: 5s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
