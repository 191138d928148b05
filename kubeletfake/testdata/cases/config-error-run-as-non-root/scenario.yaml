apiVersion: podsim/v1
kind: Scenario
name: config-error-run-as-non-root
description: >-
  runAsNonRoot is set and the image runs as root; app never starts.
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
