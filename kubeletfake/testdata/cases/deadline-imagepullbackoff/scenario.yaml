apiVersion: podsim/v1
kind: Scenario
name: deadline-imagepullbackoff
description: >-
  The registry answers 404 for the tag, so app never starts; the active deadline is 20 s.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 28.7s
