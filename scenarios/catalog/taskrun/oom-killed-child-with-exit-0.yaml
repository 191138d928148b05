apiVersion: podsim/v1
kind: Scenario
description: A step whose child was OOM-killed has failed, though it exits 0.
target: taskrun
pods:
  - containers: {step-build: {runs: [{after: 3s, oomKill: child, exit: 0}]}}
steps:
  - create: {}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.contains('OOMKilled')"}
