apiVersion: podsim/v1
kind: Scenario
description: A killed container comes back, and so does the workspace.
target: devworkspace
pods:
  - containers: {tools: {runs: [{}, {readyAfter: 5s}]}}
steps:
  - create: {}
  - expect: {phase: Running}
  - kill: {}
  - expect: {phase: Starting}
  - expect: {phase: Running, cel: "pods[0].status.containerStatuses[0].lastState.terminated.exitCode == 137"}
