apiVersion: podsim/v1
kind: Scenario
name: shutdown-never-started
description: >-
  The registry lacks the image. Outside actions: at 6.0 s a graceful shutdown began; at 33.1 s the kubelet was
  back after a boot.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - node: shutdown
  - wait: 27.1s
  - node: up
  - wait: 20s
