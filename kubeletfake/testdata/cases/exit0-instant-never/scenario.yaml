apiVersion: podsim/v1
kind: Scenario
name: exit0-instant-never
description: >-
  app exits 0 immediately.
pods:
  - containers:
      app: {runs: [{exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
