apiVersion: podsim/v1
kind: Scenario
description: A workspace whose content never comes times out, with nothing to back up.
target: workspace
options: {content: hang, startupTimeout: 6s}
steps:
  - create: {}
  - expect: {phases: [Pending, Creating, Initializing, Stopping, Stopped], conditions: {Timeout: True}}
  - never: {conditions: {BackupFailure: True}}
