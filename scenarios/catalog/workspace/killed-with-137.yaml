apiVersion: podsim/v1
kind: Scenario
description: >-
  A SIGKILL without a message is no failure while the pod still runs, and is one once the pod has ended.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - kill: {}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, message: container workspace ended with exit code 137}]}}}
  - never: {conditions: {Failed: True}, cel: "pods.exists(p, p.status.phase == 'Running')"}
