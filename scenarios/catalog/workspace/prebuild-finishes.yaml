apiVersion: podsim/v1
kind: Scenario
description: Exit 0 is a prebuild's normal end. It is backed up, and its pod is deleted.
target: workspace
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Running}
  - exit: {code: 0}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
  - expect: {absent: true}
  - never: {conditions: {Failed: True}}
