apiVersion: podsim/v1
kind: Scenario
description: >-
  A container that the runtime lost on a sound node is no failure. The workspace stops and is backed up.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - loseContainer: {}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
  - never: {conditions: {Failed: True}}
