apiVersion: podsim/v1
kind: Scenario
name: happy-first-pull
description: >-
  app runs until stopped; its image is not on the node yet and pulls at once.
pods:
  - containers:
      app: {pull: {}}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
