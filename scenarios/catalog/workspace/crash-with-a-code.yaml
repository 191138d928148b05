apiVersion: podsim/v1
kind: Scenario
description: Any other exit code fails the workspace at once, naming the container and the code.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {code: 42}
  - expect: {phase: Running, match: {status: {conditions: [{type: Failed, message: container workspace ended with exit code 42}]}}}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
