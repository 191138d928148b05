apiVersion: podsim/v1
kind: Scenario
name: own-never-always
kubernetes: "1.37"
description: >-
  app has the policy Never, and exits 1.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
