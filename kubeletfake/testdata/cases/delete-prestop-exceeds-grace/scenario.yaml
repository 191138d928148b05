apiVersion: podsim/v1
kind: Scenario
name: delete-prestop-exceeds-grace
description: >-
  The preStop hook would sleep 60 s; app ignores SIGTERM. Outside actions: at 4.2 s pod deleted with grace 5.
pods:
  - containers:
      app: {preStop: {takes: 60s}, onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - delete: {grace: 5s}
  - wait: 10.2s
