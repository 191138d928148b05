apiVersion: podsim/v1
kind: Scenario
description: A backup waits for a node that is down, and is made when the node returns.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: down, of: Pod}
  - do: {action: stop}
  - expect: {phase: Stopping, for: 5s}
  - node: {action: up, of: Pod}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}, within: 2m}
  - never: {conditions: {Failed: True}}
