apiVersion: podsim/v1
kind: Scenario
name: init-fail-never
description: >-
  Init container exits 1 after 2 s on every start; app never starts.
pods:
  - containers:
      init: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
