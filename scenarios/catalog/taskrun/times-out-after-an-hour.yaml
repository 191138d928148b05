apiVersion: podsim/v1
kind: Scenario
description: The default time-out is an hour.
target: taskrun
pods:
  - containers: {step-build: {runs: [{after: 2h, exit: 0}]}}
steps:
  - create: {}
  - expect: {phase: Running, for: 59m}
  - expect: {match: {status: {conditions: [{type: Succeeded, reason: TaskRunTimeout}]}}}
