apiVersion: podsim/v1
kind: Scenario
name: runtime-down
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 8.0 s runtime daemon killed (containers
  keep running); at 60.0 s runtime daemon started.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: stopRuntime}
  - wait: 52s
  - node: {action: startRuntime}
  - wait: 30s
