apiVersion: podsim/v1
kind: Scenario
description: A single crash takes a Running workspace through Starting and back.
target: devworkspace
pods:
  - containers: {tools: {runs: [{}, {readyAfter: 3s}]}}
steps:
  - create: {}
  - expect: {phase: Running}
  - oomKill: {}
  - expect: {phases: [Starting, Running, Starting, Running]}
