apiVersion: podsim/v1
kind: Scenario
name: restart-all-from-sidecar
kubernetes: "1.37"
description: >-
  A rule restarts all containers when sidecar exits 42, which it does once.
pods:
  - containers:
      sidecar: {runs: [{after: 8s, exit: 42}, {}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 35s
