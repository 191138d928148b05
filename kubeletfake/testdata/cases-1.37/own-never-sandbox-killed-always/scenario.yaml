apiVersion: podsim/v1
kind: Scenario
name: own-never-sandbox-killed-always
kubernetes: "1.37"
description: >-
  app has the policy Never, and exits 143 on SIGTERM. At 8 s the sandbox is killed.
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - kill: {sandbox: true, container: app}
  - wait: 30s
