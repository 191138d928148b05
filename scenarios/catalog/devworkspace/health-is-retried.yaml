apiVersion: podsim/v1
kind: Scenario
description: A 5xx or a refused connection keeps it Starting, and is retried after a second; a 4xx counts as healthy.
target: devworkspace
steps:
  - do: {action: health, status: 503}
  - create: {}
  - expect: {phase: Starting, conditions: {DeploymentReady: True, Ready: False}, cel: "object.status.message.contains('503')", for: 3s}
  - do: {action: health, status: 0}
  - expect: {phase: Starting, match: {status: {conditions: [{type: Ready, reason: Unreachable}]}}, within: 5s}
  - do: {action: health, status: 401}
  - expect: {phases: [Starting, Running], within: 5s}
