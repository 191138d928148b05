apiVersion: podsim/v1
kind: Scenario
description: A regular workspace is not meant to finish, so exit 0 is a failure.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {code: 0}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: ContainerCompleted}]}}}
