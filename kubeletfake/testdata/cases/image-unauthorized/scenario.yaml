apiVersion: podsim/v1
kind: Scenario
name: image-unauthorized
description: >-
  The registry answers 401 with a Basic challenge and the pod has no credentials; app never starts.
pods:
  - containers:
      app: {pull: {error: unauthorized}}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
