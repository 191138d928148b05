apiVersion: podsim/v1
kind: Scenario
name: container-removed-after-exit0
description: >-
  app exits 0 after 2 s. Outside actions: at 13.7 s exited app container removed through the runtime (CRI
  RemoveContainer).
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 30s
