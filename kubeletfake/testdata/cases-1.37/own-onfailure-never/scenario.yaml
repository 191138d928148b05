apiVersion: podsim/v1
kind: Scenario
name: own-onfailure-never
kubernetes: "1.37"
description: >-
  app has the policy OnFailure. It exits 1, and then 0.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}, {after: 3s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
