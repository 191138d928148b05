apiVersion: podsim/v1
kind: Scenario
description: A reboot ends the container with 255. That fails the workspace once its pod has ended.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: reboot, of: Pod}
  - expect:
      phase: Stopped
      conditions: {BackupComplete: True}
      match: {status: {conditions: [{type: Failed, message: container workspace ended with exit code 255}]}}
      within: 2m
  - never: {conditions: {Failed: True}, cel: "pods.exists(p, p.status.phase == 'Running')"}
