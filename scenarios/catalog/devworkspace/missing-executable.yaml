apiVersion: podsim/v1
kind: Scenario
description: A container that cannot be started fails the start.
target: devworkspace
pods:
  - containers: {tools: {runs: [{startError: no such file or directory}]}}
steps:
  - create: {}
  - expect: {phase: Failed, cel: "object.status.message.matches('RunContainerError|CrashLoopBackOff')"}
