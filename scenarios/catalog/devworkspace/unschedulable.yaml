apiVersion: podsim/v1
kind: Scenario
description: One FailedScheduling Event fails the start, though the scheduler gives it no count.
target: devworkspace
steps:
  - create: {spec: {containers: [{name: tools, cpuRequest: "640"}]}}
  - expect: {phase: Failed, match: {status: {conditions: [{type: FailedStart, reason: FailedScheduling}]}}, within: 20s}
