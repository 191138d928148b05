apiVersion: podsim/v1
kind: Scenario
name: image-not-found-init
description: >-
  The registry answers 404 for the image of the init container; nothing starts.
pods:
  - containers:
      init: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
