apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-startup-probe
kubernetes: "1.37"
description: >-
  The startup probe passes. At 20 s the kubelet is stopped for 2 s.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
  - node: down
  - wait: 2s
  - node: up
  - wait: 20s
