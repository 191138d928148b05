apiVersion: podsim/v1
kind: Scenario
description: A start whose every pass ends in an error shows that error, and still times out.
target: devworkspace
options: {progressTimeout: 8s}
steps:
  - api: {verb: create, resource: deployments, fault: error, times: 1000}
  - create: {}
  - expect: {phase: Starting, conditions: {Error: True}, cel: "object.status.message.startsWith('Error providing the Deployment')"}
  - expect: {phase: Failed, conditions: {FailedStart: True, Error: Unknown}, within: 40s}
