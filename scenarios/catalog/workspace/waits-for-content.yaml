apiVersion: podsim/v1
kind: Scenario
description: A ready container does not make a workspace Running before its content is ready.
target: workspace
options: {contentTakes: 8s}
steps:
  - create: {}
  - expect: {object: Pod, conditions: {Ready: True}}
  - expect: {phase: Initializing, for: 2s}
  - expect: {phase: Running, conditions: {ContentReady: True}}
