apiVersion: podsim/v1
kind: Scenario
description: The time-out counts from the last condition that turned True, not from the start.
target: devworkspace
options: {progressTimeout: 20s}
pods:
  - containers: {tools: {runs: [{readyAfter: 10s}]}}
steps:
  - do: {action: health, status: 503}
  - create: {}
  - expect: {phase: Starting, for: 24s}
  - do: {action: health, status: 200}
  - expect: {phases: [Starting, Running]}
