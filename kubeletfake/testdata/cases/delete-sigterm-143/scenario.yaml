apiVersion: podsim/v1
kind: Scenario
name: delete-sigterm-143
description: >-
  app is not PID 1 (shared process namespace), has no handler and dies of SIGTERM at once. Outside actions: at
  4.6 s pod deleted with its default grace.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.6s
  - delete: {}
  - wait: 3.2s
