apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-crashloop
description: >-
  app exits 1 after 2 s on every start. Outside actions: at 39.9 s kubelet stopped; at 59.9 s kubelet started.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
  - node: {action: down}
  - wait: 20s
  - node: {action: up}
  - wait: 30s
