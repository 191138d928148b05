apiVersion: podsim/v1
kind: Scenario
name: sandbox-killed-always
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 6.2 s SIGKILL sent to the sandbox (pause)
  process.
steps:
  - apply: {file: pod.yaml}
  - wait: 6.2s
  - kill: {sandbox: true}
  - wait: 23.8s
