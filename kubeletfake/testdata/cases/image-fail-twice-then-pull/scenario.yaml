apiVersion: podsim/v1
kind: Scenario
name: image-fail-twice-then-pull
description: >-
  The registry answers 503 to the first two pulls and serves the third; app then runs until stopped.
pods:
  - containers:
      app: {pull: {error: unavailable, times: 2}}
steps:
  - apply: {file: pod.yaml}
  - wait: 42.2s
