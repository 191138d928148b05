apiVersion: podsim/v1
kind: Scenario
name: container-removed-always
description: >-
  app runs until stopped. Outside actions: at 4.1 s running app container removed through the runtime (CRI
  RemoveContainer).
steps:
  - apply: {file: pod.yaml}
  - wait: 4.1s
  - loseContainer: {}
  - wait: 30.9s
