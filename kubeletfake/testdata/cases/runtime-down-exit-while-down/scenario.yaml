apiVersion: podsim/v1
kind: Scenario
name: runtime-down-exit-while-down
description: >-
  app exits 3 after 15 s. Outside actions: at 8.0 s runtime daemon killed (containers keep running); at 60.0 s
  runtime daemon started.
pods:
  - containers:
      app: {runs: [{after: 15s, exit: 3}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: stopRuntime}
  - wait: 52s
  - node: {action: startRuntime}
  - wait: 30s
