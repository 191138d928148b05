apiVersion: podsim/v1
kind: Scenario
name: termmsg-file
description: >-
  app writes a line to its termination log and exits 3 after 2 s.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 3, message: "bad config\n"}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
