apiVersion: podsim/v1
kind: Scenario
description: One FailedPostStartHook Event fails the start.
target: devworkspace
pods:
  - containers: {tools: {postStart: {exit: 1}}}
steps:
  - create: {}
  - expect: {phase: Failed, match: {status: {conditions: [{type: FailedStart, reason: FailedPostStartHook}]}}}
