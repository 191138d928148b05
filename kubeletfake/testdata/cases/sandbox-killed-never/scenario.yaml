apiVersion: podsim/v1
kind: Scenario
name: sandbox-killed-never
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 4.5 s SIGKILL sent to the sandbox (pause)
  process.
steps:
  - apply: {file: pod.yaml}
  - wait: 4.5s
  - kill: {sandbox: true}
  - wait: 25.5s
