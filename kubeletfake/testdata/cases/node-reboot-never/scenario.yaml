apiVersion: podsim/v1
kind: Scenario
name: node-reboot-never
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 14.0 s simulated reboot: kubelet,
  runtime, shims and containers killed and the volatile state of the runtime wiped; at 22.0 s runtime and
  kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 14s
  - node: {action: down}
  - wait: 8s
  - node: {action: reboot}
  - wait: 28s
