apiVersion: podsim/v1
kind: Scenario
name: image-not-found-one-of-two
description: >-
  app runs until stopped; the registry answers 404 for the image of the other container.
pods:
  - containers:
      other: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 45s
