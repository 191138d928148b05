apiVersion: podsim/v1
kind: Scenario
description: A workspace that cannot be scheduled times out.
target: workspace
options: {pendingTimeout: 5s}
steps:
  - node: {action: cordon, name: node-1}
  - create: {}
  - expect: {phase: Pending, for: 3s}
  - expect: {phases: [Pending, Stopping, Stopped], conditions: {Timeout: True}}
  - node: {action: uncordon, name: node-1}
