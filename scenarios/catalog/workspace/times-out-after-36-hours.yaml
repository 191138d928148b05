apiVersion: podsim/v1
kind: Scenario
description: A workspace runs for 36 hours and no longer.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running, for: 35h59m}
  - expect: {phase: Stopped, conditions: {Timeout: True, BackupComplete: True}, within: 2m}
  - never: {conditions: {Failed: True}}
