apiVersion: podsim/v1
kind: Scenario
description: No time-out fires in maintenance.
target: workspace
options: {runningTimeout: 4s}
steps:
  - create: {}
  - do: {action: maintenance, for: 20s}
  - expect: {phase: Running, for: 8s}
  - expect: {phase: Stopped, conditions: {Timeout: True}, within: 30s}
