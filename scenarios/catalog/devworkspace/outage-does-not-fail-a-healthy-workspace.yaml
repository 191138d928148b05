apiVersion: podsim/v1
kind: Scenario
description: A workspace that became healthy while the controller was down is Running, though its time-out has passed.
target: devworkspace
options: {progressTimeout: 10s}
pods:
  - containers: {tools: {runs: [{readyAfter: 4s}]}}
steps:
  - create: {}
  - expect: {conditions: {DeploymentReady: False}}
  - controller: {action: stop}
  - wait: 20s
  - controller: {action: start}
  - expect: {phases: [Starting, Running]}
