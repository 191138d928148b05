apiVersion: podsim/v1
kind: Scenario
name: exit255-always
description: >-
  app exits 255 by a plain exit after 2 s on every start.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 255}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
