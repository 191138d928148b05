apiVersion: podsim/v1
kind: Scenario
description: A killed step fails the run, which names the code.
target: taskrun
pods:
  - containers: {step-build: {runs: [{}]}}
steps:
  - create: {}
  - expect: {phase: Running}
  - kill: {container: step-build}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.contains('code 137')"}
