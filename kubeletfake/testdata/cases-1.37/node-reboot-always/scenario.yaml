apiVersion: podsim/v1
kind: Scenario
name: node-reboot-always
kubernetes: "1.37"
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 14.0 s simulated reboot: kubelet,
  runtime, shims and containers killed and the volatile state of the runtime wiped; at 29.0 s runtime and
  kubelet started.
steps:
  - apply: {file: ../../cases/node-reboot-always/pod.yaml}
  - wait: 14s
  - node: {action: down}
  - wait: 15s
  - node: {action: reboot}
  - wait: 28s
