apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-terminal
description: >-
  app exits 0 after 2 s. Outside actions: at 39.8 s kubelet stopped; at 59.8 s kubelet started.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
  - node: {action: down}
  - wait: 20s
  - node: {action: up}
  - wait: 30.1s
