apiVersion: podsim/v1
kind: Scenario
name: rule-init-never
kubernetes: "1.37"
description: >-
  A rule restarts init on 42. It exits 42 twice, and then 0.
pods:
  - containers:
      init: {runs: [{after: 3s, exit: 42}, {after: 3s, exit: 42}, {after: 3s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
