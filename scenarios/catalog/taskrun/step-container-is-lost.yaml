apiVersion: podsim/v1
kind: Scenario
description: A step that the runtime lost fails the run, though its state says that it is waiting.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - loseContainer: {container: step-build}
  - expect: {phase: Failed, match: {status: {steps: [{name: build, terminated: {reason: ContainerStatusUnknown}}]}}}
