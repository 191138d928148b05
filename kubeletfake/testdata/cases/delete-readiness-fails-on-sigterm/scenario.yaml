apiVersion: podsim/v1
kind: Scenario
name: delete-readiness-fails-on-sigterm
description: >-
  The readiness probe (period 2 s, threshold 1) passes until SIGTERM and fails after it; app keeps running
  after SIGTERM. Outside actions: at 4.4 s pod deleted with grace 12.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.4s
  - delete: {grace: 12s}
  - wait: 0.1s
  - probe: {readiness: false}
  - wait: 15.4s
