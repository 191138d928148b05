apiVersion: podsim/v1
kind: Scenario
description: A controller that crashes after writing the failure still deletes the pod.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - controller: {action: crash, after: {verb: update, resource: workspaces/status}}
  - exit: {code: 1}
  - expect: {phase: Stopped, conditions: {Failed: True, BackupComplete: True}}
