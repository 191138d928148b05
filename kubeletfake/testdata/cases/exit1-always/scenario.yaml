apiVersion: podsim/v1
kind: Scenario
name: exit1-always
description: >-
  app exits 1 by a plain exit after 2 s on every start.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 200s
