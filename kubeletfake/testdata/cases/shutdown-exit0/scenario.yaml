apiVersion: podsim/v1
kind: Scenario
name: shutdown-exit0
description: >-
  app exits 0 on SIGTERM. Outside actions: at 5.8 s a graceful shutdown began; at 37.6 s the kubelet was back
  after a boot.
steps:
  - apply: {file: pod.yaml}
  - wait: 5.8s
  - node: shutdown
  - wait: 31.8s
  - node: up
  - wait: 20s
