apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
description: "A step killed with 137/Error fails the run without waiting for the time-out."
steps:
  - create: {spec: {timeout: 25s}}
  - expect: {phase: Running}
  - kill: {container: step-build}
  - expect: {phase: Failed}
  - expect: {match: {status: {conditions: [{type: Succeeded, reason: StepFailed}]}}, within: 1s}
