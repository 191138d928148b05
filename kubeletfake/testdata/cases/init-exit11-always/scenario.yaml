apiVersion: podsim/v1
kind: Scenario
name: init-exit11-always
description: >-
  init-a exits 0 after 2 s; init-b exits 11 after 2 s on every start; init-c and app never start.
pods:
  - containers:
      init-a: {runs: [{after: 2s, exit: 0}]}
      init-b: {runs: [{after: 2s, exit: 11}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 45s
