apiVersion: podsim/v1
kind: Scenario
name: start-error-never
description: >-
  The command of app names an executable that does not exist.
pods:
  - containers:
      app: {runs: [{startError: no such file}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
