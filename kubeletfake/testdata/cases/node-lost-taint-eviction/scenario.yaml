apiVersion: podsim/v1
kind: Scenario
name: node-lost-taint-eviction
description: >-
  The pod tolerates an unreachable node for 10 s; app runs until stopped and exits 0 on SIGTERM. Outside
  actions: at 7.9 s kubelet stopped (containers keep running); at 119.9 s kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 112s
  - node: {action: up}
  - wait: 25s
