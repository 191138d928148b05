apiVersion: podsim/v1
kind: Scenario
name: sigkill-never
description: >-
  app runs until stopped. Outside actions: at 4.2 s SIGKILL sent to the main process of app.
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - kill: {}
  - wait: 15.8s
