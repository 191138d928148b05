apiVersion: podsim/v1
kind: Scenario
description: With no grace, the first ImagePullBackOff fails the run.
target: taskrun
pods:
  - containers: {step-test: {pull: {error: notFound}}}
steps:
  - create: {}
  - expect: {phase: Pending, cel: "object.status.conditions[0].message.contains('ErrImagePull')"}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: TaskRunImagePullFailed}]}}}
