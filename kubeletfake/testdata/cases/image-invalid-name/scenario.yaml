apiVersion: podsim/v1
kind: Scenario
name: image-invalid-name
description: >-
  The image name has upper-case letters; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 35s
