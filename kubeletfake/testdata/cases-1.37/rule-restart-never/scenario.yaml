apiVersion: podsim/v1
kind: Scenario
name: rule-restart-never
kubernetes: "1.37"
description: >-
  A rule restarts app on 42. It exits 42 twice, and then runs.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 42}, {after: 3s, exit: 42}, {}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
