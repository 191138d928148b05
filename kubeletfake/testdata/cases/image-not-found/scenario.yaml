apiVersion: podsim/v1
kind: Scenario
name: image-not-found
description: >-
  The registry answers 404 for the tag; app never starts.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 200s
