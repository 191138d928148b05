apiVersion: podsim/v1
kind: Scenario
name: shutdown-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 5.3 s a graceful shutdown began; at 93.2 s the kubelet was back
  after a boot.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.3s
  - node: shutdown
  - wait: 87.9s
  - node: up
  - wait: 20s
