apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-readiness-probe
description: >-
  The readiness probe (period 2 s) always passes; app runs until stopped and exits 0 on SIGTERM. Outside
  actions: at 40.0 s kubelet stopped; at 60.0 s kubelet started.
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
  - node: {action: down}
  - wait: 20s
  - node: {action: up}
  - wait: 30s
