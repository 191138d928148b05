apiVersion: podsim/v1
kind: Scenario
name: init-success
description: >-
  init-a and then init-b each exit 0 after 3 s; app then runs until stopped.
pods:
  - containers:
      "init-*": {runs: [{after: 3s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
