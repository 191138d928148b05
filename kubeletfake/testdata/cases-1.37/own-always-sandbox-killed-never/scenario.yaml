apiVersion: podsim/v1
kind: Scenario
name: own-always-sandbox-killed-never
kubernetes: "1.37"
description: >-
  app has the policy Always, and exits 143 on SIGTERM. At 8 s the sandbox is killed.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - kill: {sandbox: true}
  - wait: 30s
