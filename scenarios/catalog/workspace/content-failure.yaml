apiVersion: podsim/v1
kind: Scenario
description: >-
  A workspace whose content cannot be restored fails with the daemon's message, and has nothing to back up.
target: workspace
options: {content: fail}
steps:
  - create: {}
  - expect:
      phase: Stopped
      match: {status: {conditions: [{type: Failed, message: "cannot initialize the content: the repository is unreachable"}]}}
  - never: {conditions: {BackupComplete: True}}
  - never: {phase: Running}
