apiVersion: podsim/v1
kind: Scenario
name: shutdown-exit143
description: >-
  app exits 143 2 s after SIGTERM. Outside actions: at 5.3 s a graceful shutdown began; at 32.5 s the kubelet
  was back after a boot.
pods:
  - containers:
      app: {onTerm: {after: 2s, exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.3s
  - node: shutdown
  - wait: 27.2s
  - node: up
  - wait: 20s
