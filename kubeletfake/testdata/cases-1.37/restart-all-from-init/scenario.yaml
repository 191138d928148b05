apiVersion: podsim/v1
kind: Scenario
name: restart-all-from-init
kubernetes: "1.37"
description: >-
  A rule restarts all containers when init-b exits 42, which it does once.
pods:
  - containers:
      init-a: {runs: [{after: 3s, exit: 0}]}
      init-b: {runs: [{after: 3s, exit: 42}, {after: 3s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
