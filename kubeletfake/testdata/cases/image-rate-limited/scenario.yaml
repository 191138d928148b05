apiVersion: podsim/v1
kind: Scenario
name: image-rate-limited
description: >-
  The registry answers 429.
pods:
  - containers:
      app: {pull: {error: rateLimited}}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
