apiVersion: podsim/v1
kind: Scenario
name: node-lost-delete
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 7.8 s kubelet stopped (containers keep
  running); at 14.8 s pod deleted with grace 5; at 119.8 s kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 7s
  - delete: {grace: 5s}
  - wait: 105s
  - node: {action: up}
  - wait: 25s
