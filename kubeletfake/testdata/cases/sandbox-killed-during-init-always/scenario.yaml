apiVersion: podsim/v1
kind: Scenario
name: sandbox-killed-during-init-always
description: >-
  init takes 20 s and exits 143 on SIGTERM. At 8 s the sandbox is killed.
pods:
  - containers:
      init: {runs: [{after: 20s, exit: 0}], onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - kill: {sandbox: true, container: init}
  - wait: 2m
