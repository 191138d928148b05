apiVersion: podsim/v1
kind: Scenario
name: delete-terminal
description: >-
  app exits 0 after 2 s. Outside actions: at 12.5 s pod deleted with its default grace.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 12.5s
  - delete: {}
  - wait: 2s
