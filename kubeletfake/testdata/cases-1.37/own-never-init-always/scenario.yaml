apiVersion: podsim/v1
kind: Scenario
name: own-never-init-always
kubernetes: "1.37"
description: >-
  init has the policy Never, and exits 1.
pods:
  - containers:
      init: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
