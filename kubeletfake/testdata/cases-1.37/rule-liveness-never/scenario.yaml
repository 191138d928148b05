apiVersion: podsim/v1
kind: Scenario
name: rule-liveness-never
kubernetes: "1.37"
description: >-
  A rule restarts app on 143. Its liveness probe fails after 5 s, and it exits 143 on SIGTERM. other runs on.
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 5s}, {}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 30s
