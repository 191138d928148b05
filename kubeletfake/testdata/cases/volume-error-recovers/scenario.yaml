apiVersion: podsim/v1
kind: Scenario
name: volume-error-recovers
description: >-
  The volume's driver fails five times.
pods:
  - volumes:
      data: {error: the server is away, times: 5}
steps:
  - apply: {file: pod.yaml}
  - wait: 30s
