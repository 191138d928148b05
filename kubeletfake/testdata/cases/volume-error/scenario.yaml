apiVersion: podsim/v1
kind: Scenario
name: volume-error
description: >-
  The volume's driver always fails.
pods:
  - volumes:
      data: {error: the server is away}
steps:
  - apply: {file: pod.yaml}
  - wait: 140s
