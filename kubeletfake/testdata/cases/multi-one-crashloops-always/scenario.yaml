apiVersion: podsim/v1
kind: Scenario
name: multi-one-crashloops-always
description: >-
  web keeps running; app exits 1 after 3 s on every start. The spec order (web, app) is not alphabetical.
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
