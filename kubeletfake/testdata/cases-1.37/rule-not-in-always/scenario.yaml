apiVersion: podsim/v1
kind: Scenario
name: rule-not-in-always
kubernetes: "1.37"
description: >-
  A rule restarts app on all but 0 and 2. It exits 1, and then 0.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}, {after: 3s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
