apiVersion: podsim/v1
kind: Scenario
name: delete-during-init
description: >-
  The init container runs until stopped and exits 143 on SIGTERM; app never starts. Outside actions: at 5.3 s
  pod deleted with its default grace.
pods:
  - containers:
      init: {runs: [{}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.3s
  - delete: {}
  - wait: 3.1s
