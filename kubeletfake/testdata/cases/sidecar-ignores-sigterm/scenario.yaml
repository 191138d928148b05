apiVersion: podsim/v1
kind: Scenario
name: sidecar-ignores-sigterm
description: >-
  The native sidecar ignores SIGTERM (grace 8 s); app exits 0 after 5 s.
pods:
  - containers:
      sidecar: {onTerm: {ignore: true}}
      app: {runs: [{after: 5s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 27.6s
