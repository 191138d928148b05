apiVersion: podsim/v1
kind: Scenario
description: On a dead node the backup times out, and the pod that no kubelet will finish is removed by force.
target: workspace
options: {stoppingTimeout: 3s, forceDeleteAfter: 2s}
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: down, of: Pod}
  - do: {action: stop, grace: 1s}
  - expect: {phase: Stopped, conditions: {Timeout: True, BackupFailure: True, Failed: True}}
  - expect: {absent: true}
