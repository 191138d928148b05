apiVersion: podsim/v1
kind: Scenario
description: Deleting a running workspace backs it up before it goes.
target: workspace
options: {backupTakes: 2s}
steps:
  - create: {}
  - expect: {phase: Running}
  - delete: {}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
  - expect: {absent: true}
  - never: {conditions: {Failed: True}}
