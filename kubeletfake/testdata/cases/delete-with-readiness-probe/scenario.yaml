apiVersion: podsim/v1
kind: Scenario
name: delete-with-readiness-probe
description: >-
  The readiness probe (period 2 s, threshold 1) always passes; app ignores SIGTERM. Outside actions: at 4.2 s
  pod deleted with grace 12.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - delete: {grace: 12s}
  - wait: 15.4s
