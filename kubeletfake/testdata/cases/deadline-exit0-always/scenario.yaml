apiVersion: podsim/v1
kind: Scenario
name: deadline-exit0-always
description: >-
  app runs until stopped and exits 0 on SIGTERM; the active deadline is 10 s.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
