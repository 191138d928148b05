apiVersion: podsim/v1
kind: Scenario
name: restart-all-unmatched
kubernetes: "1.37"
description: >-
  A rule restarts all containers when app exits 42. It exits 1.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
