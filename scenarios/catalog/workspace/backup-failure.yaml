apiVersion: podsim/v1
kind: Scenario
description: A failed backup fails a workspace that was stopping cleanly.
target: workspace
options: {backup: fail}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect:
      phase: Stopped
      conditions: {BackupFailure: True}
      match: {status: {conditions: [{type: Failed, message: "cannot upload the backup: the bucket is full"}]}}
