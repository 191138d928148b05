apiVersion: podsim/v1
kind: Scenario
name: delete-prestop-sleep
description: >-
  The preStop hook sleeps 6 s; app exits 0 2 s after SIGTERM. Outside actions: at 4.0 s pod deleted with its
  default grace.
pods:
  - containers:
      app: {preStop: {takes: 6s}, onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4s
  - delete: {}
  - wait: 11.3s
