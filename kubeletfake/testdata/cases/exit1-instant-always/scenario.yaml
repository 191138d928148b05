apiVersion: podsim/v1
kind: Scenario
name: exit1-instant-always
description: >-
  app exits 1 immediately on every start.
pods:
  - containers:
      app: {runs: [{exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 100s
