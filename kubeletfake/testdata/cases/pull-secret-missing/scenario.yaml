apiVersion: podsim/v1
kind: Scenario
name: pull-secret-missing
description: >-
  The pod's imagePullSecret does not exist, and the registry answers 401.
pods:
  - containers:
      app: {pull: {error: unauthorized}}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
