apiVersion: podsim/v1
kind: Scenario
name: termmsg-file-exit0
description: >-
  app writes JSON to its termination log and exits 0 after 2 s.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0, message: "[{\"key\":\"result\",\"value\":\"ok\"}]"}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
