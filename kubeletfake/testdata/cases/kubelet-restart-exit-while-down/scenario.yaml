apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-exit-while-down
description: >-
  app exits 3 after 50 s. Outside actions: at 39.9 s kubelet stopped; at 59.9 s kubelet started.
pods:
  - containers:
      app: {runs: [{after: 50s, exit: 3}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
  - node: {action: down}
  - wait: 20s
  - node: {action: up}
  - wait: 30s
