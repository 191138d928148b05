apiVersion: podsim/v1
kind: Scenario
name: crashloop-to-cap
description: >-
  app exits 1 after 2 s on every start; recorded until the back-off reaches its cap.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 700s
