apiVersion: podsim/v1
kind: Scenario
name: restart-all-alone
kubernetes: "1.37"
description: >-
  A rule restarts all containers when app exits 42, which it does three times before it exits 0.
pods:
  - containers:
      app: {runs: [{after: 4s, exit: 42}, {after: 4s, exit: 42}, {after: 4s, exit: 42}, {after: 4s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
