apiVersion: podsim/v1
kind: Scenario
description: No backup can come from a deleted node, so the controller records the failure itself.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: delete, of: Pod}
  - expect: {phase: Stopped, conditions: {NodeDisappeared: True, BackupFailure: True, Failed: True}, within: 20s}
