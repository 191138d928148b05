apiVersion: podsim/v1
kind: Scenario
name: delete-sigterm-exit0
description: >-
  app runs until stopped and exits 0 2 s after SIGTERM. Outside actions: at 5.7 s pod deleted with its default
  grace.
pods:
  - containers:
      app: {onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.7s
  - delete: {}
  - wait: 5.1s
