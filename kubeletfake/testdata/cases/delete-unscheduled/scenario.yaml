apiVersion: podsim/v1
kind: Scenario
name: delete-unscheduled
description: >-
  No node matches the node selector; app never starts. Outside actions: at 5.0 s pod deleted with its default
  grace.
steps:
  - apply: {file: pod.yaml}
  - wait: 5s
  - delete: {}
  - wait: 2s
