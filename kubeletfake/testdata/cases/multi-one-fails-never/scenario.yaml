apiVersion: podsim/v1
kind: Scenario
name: multi-one-fails-never
description: >-
  app exits 1 after 3 s; the other container keeps running.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
