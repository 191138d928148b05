apiVersion: podsim/v1
kind: Scenario
name: node-lost-force-delete
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 7.7 s kubelet stopped (containers keep
  running); at 14.8 s pod deleted with grace 0; at 119.7 s kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 7s
  - delete: {force: true}
  - wait: 105s
  - node: {action: up}
  - wait: 25s
