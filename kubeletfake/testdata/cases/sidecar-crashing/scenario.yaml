apiVersion: podsim/v1
kind: Scenario
name: sidecar-crashing
description: >-
  The native sidecar exits 1 after 4 s on every start; app exits 0 after 50 s.
pods:
  - containers:
      sidecar: {runs: [{after: 4s, exit: 1}], onTerm: {ignore: true}}
      app: {runs: [{after: 50s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 63.4s
