apiVersion: podsim/v1
kind: Scenario
description: A crash is still a failure when somebody deletes the dead pod before the controller has looked.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - controller: {action: stop}
  - exit: {code: 3}
  - expect: {object: Pod, phase: Failed}
  - delete: {object: Pod}
  - controller: {action: start}
  - expect: {phase: Stopped, conditions: {Failed: True, BackupComplete: True}}
