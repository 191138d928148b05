apiVersion: podsim/v1
kind: Scenario
name: image-slow-pull
description: >-
  The pull takes 20 s; app then runs until stopped.
pods:
  - containers:
      app: {pull: {takes: 20s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 24.7s
