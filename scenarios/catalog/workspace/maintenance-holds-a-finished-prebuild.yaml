apiVersion: podsim/v1
kind: Scenario
description: A prebuild that finishes in maintenance waits, and goes on by itself when that ends.
target: workspace
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Running}
  - do: {action: maintenance, for: 20s}
  - exit: {code: 0}
  - expect: {object: Pod, phase: Succeeded}
  - expect: {phase: Running, for: 10s}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}, within: 30s}
