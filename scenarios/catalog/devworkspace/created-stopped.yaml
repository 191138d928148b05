apiVersion: podsim/v1
kind: Scenario
description: A workspace that is not started gets no Deployment.
target: devworkspace
steps:
  - create: {spec: {started: false}}
  - expect: {phases: [Stopped], for: 3s}
  - expect: {object: Deployment/dw-a, absent: true}
