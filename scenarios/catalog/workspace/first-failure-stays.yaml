apiVersion: podsim/v1
kind: Scenario
description: A failed backup does not overwrite the crash that came before it.
target: workspace
options: {backup: fail}
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {code: 3}
  - expect:
      phase: Stopped
      conditions: {BackupFailure: True}
      match: {status: {conditions: [{type: Failed, message: container workspace ended with exit code 3}]}}
