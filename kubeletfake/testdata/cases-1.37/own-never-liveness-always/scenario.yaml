apiVersion: podsim/v1
kind: Scenario
name: own-never-liveness-always
kubernetes: "1.37"
description: >-
  app has the policy Never. Its liveness probe fails after 5 s, and it exits 143 on SIGTERM.
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 5s}, {}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 25s
