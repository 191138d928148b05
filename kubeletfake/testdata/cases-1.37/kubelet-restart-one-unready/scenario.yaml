apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-one-unready
kubernetes: "1.37"
description: >-
  The readiness probe of app passes, and that of other fails. At 20 s the kubelet is stopped for 2 s.
pods:
  - containers:
      other: {runs: [{readyAfter: 1h}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
  - node: down
  - wait: 2s
  - node: up
  - wait: 20s
