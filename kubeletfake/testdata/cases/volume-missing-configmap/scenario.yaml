apiVersion: podsim/v1
kind: Scenario
name: volume-missing-configmap
description: >-
  The ConfigMap of a volume does not exist; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 140s
