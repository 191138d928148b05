apiVersion: podsim/v1
kind: Scenario
name: poststart-slow
description: >-
  The postStart hook takes 10 s and succeeds; app runs until stopped.
pods:
  - containers:
      app: {postStart: {takes: 10s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
