apiVersion: podsim/v1
kind: Scenario
description: A condition that turns True a second time is no progress.
target: devworkspace
options: {progressTimeout: 30s}
steps:
  - do: {action: health, status: 503}
  - create: {}
  - expect: {conditions: {DeploymentReady: True}}
  - wait: 8s
  - probe: {readiness: false}
  - expect: {conditions: {DeploymentReady: False}}
  - probe: {readiness: true}
  - expect: {conditions: {DeploymentReady: True}}
  - expect: {phase: Failing, within: 22s}
