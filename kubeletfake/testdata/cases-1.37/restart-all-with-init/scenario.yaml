apiVersion: podsim/v1
kind: Scenario
name: restart-all-with-init
kubernetes: "1.37"
description: >-
  A rule restarts all containers when app exits 42, which it does once. init takes 3 s, and other runs on.
pods:
  - containers:
      init: {runs: [{after: 3s, exit: 0}]}
      app: {runs: [{after: 5s, exit: 42}, {}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
