apiVersion: podsim/v1
kind: Scenario
description: A prebuild that never finishes times out, and is backed up.
target: workspace
options: {headlessTimeout: 4s}
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Running, for: 2s}
  - expect: {phase: Stopped, conditions: {Timeout: True, BackupComplete: True}}
