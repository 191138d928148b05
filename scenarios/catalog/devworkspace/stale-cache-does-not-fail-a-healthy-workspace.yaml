apiVersion: podsim/v1
kind: Scenario
description: A time-out is confirmed by a live read.
target: devworkspace
options: {progressTimeout: 15s}
pods:
  - containers: {tools: {runs: [{readyAfter: 4s}]}}
steps:
  - create: {}
  - expect: {conditions: {DeploymentReady: False}}
  - watch: {resource: deployments, hold: true}
  - expect: {phases: [Starting, Running], for: 3s}
