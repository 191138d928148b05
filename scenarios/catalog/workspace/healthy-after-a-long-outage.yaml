apiVersion: podsim/v1
kind: Scenario
description: A workspace that became ready while the controller was away is not timed out for it.
target: workspace
options: {startupTimeout: 5s, contentTakes: 2s}
steps:
  - create: {}
  - expect: {phase: Creating}
  - controller: {action: stop}
  - wait: 8s
  - controller: {action: start}
  - expect: {phase: Running, for: 2s}
  - never: {conditions: {Timeout: True}}
