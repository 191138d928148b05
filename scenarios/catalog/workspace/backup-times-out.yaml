apiVersion: podsim/v1
kind: Scenario
description: When no backup result comes in time, the controller records the failure itself.
target: workspace
options: {backup: hang, stoppingTimeout: 5s}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {phase: Stopping, for: 3s}
  - expect: {phase: Stopped, conditions: {Timeout: True, BackupFailure: True, Failed: True}}
