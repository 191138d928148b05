apiVersion: podsim/v1
kind: Scenario
name: image-never-pull
description: >-
  The image is absent and the pull policy is Never; app never starts.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 35s
