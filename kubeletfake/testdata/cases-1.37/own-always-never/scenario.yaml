apiVersion: podsim/v1
kind: Scenario
name: own-always-never
kubernetes: "1.37"
description: >-
  app has the policy Always. It exits 0 twice, and then runs.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 0}, {after: 3s, exit: 0}, {}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
