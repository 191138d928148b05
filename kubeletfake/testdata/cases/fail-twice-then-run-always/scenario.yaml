apiVersion: podsim/v1
kind: Scenario
name: fail-twice-then-run-always
description: >-
  app exits 1 after 2 s on its first two starts and keeps running on the third.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}, {after: 2s, exit: 1}, {}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 45s
