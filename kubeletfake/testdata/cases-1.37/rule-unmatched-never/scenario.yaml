apiVersion: podsim/v1
kind: Scenario
name: rule-unmatched-never
kubernetes: "1.37"
description: >-
  A rule restarts app on 42. It exits 42, and then 1.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 42}, {after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
