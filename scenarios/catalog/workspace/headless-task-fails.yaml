apiVersion: podsim/v1
kind: Scenario
description: A message from a headless task is the task's failure and not the workspace's, even with exit 0.
target: workspace
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Running}
  - exit: {code: 0, message: 3 tests failed}
  - expect:
      phase: Stopped
      conditions: {BackupComplete: True}
      match: {status: {conditions: [{type: HeadlessTaskFailed, status: "True", message: 3 tests failed}]}}
  - never: {conditions: {Failed: True}}
