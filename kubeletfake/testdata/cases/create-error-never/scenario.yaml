apiVersion: podsim/v1
kind: Scenario
name: create-error-never
description: >-
  The runtime cannot create app.
pods:
  - containers:
      app: {runs: [{createError: no room}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
