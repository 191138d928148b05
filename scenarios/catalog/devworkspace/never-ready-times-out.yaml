apiVersion: podsim/v1
kind: Scenario
description: A start without progress fails by a timer, with nothing else to wake the controller.
target: devworkspace
options: {progressTimeout: 12s}
pods:
  - containers: {tools: {runs: [{readyAfter: 1h}]}}
steps:
  - create: {}
  - expect: {phase: Starting, for: 9s}
  - expect: {phase: Failing, match: {status: {conditions: [{type: FailedStart, reason: Timeout}]}}, within: 8s}
