apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-young-container
kubernetes: "1.37"
description: >-
  The readiness probe passes. At 4 s the kubelet is stopped for 2 s, so app is under 10 s old when it is back.
steps:
  - apply: {file: pod.yaml}
  - wait: 4s
  - node: down
  - wait: 2s
  - node: up
  - wait: 20s
