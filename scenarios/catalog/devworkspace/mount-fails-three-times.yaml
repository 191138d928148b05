apiVersion: podsim/v1
kind: Scenario
description: The third FailedMount Event fails the start.
target: devworkspace
steps:
  - create: {spec: {configMaps: [missing]}}
  - expect: {phase: Failed, match: {status: {conditions: [{type: FailedStart, reason: FailedMount}]}}}
