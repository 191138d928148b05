apiVersion: podsim/v1
kind: Scenario
description: A workspace that is still starting can be stopped.
target: devworkspace
pods:
  - containers: {tools: {runs: [{readyAfter: 1h}]}}
steps:
  - create: {}
  - expect: {phase: Starting, conditions: {DeploymentReady: False}, cel: "size(pods) == 1 && object.status.message.contains('deployment')"}
  - do: {action: stop}
  - expect: {phases: [Starting, Stopping, Stopped]}
