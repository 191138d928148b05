apiVersion: podsim/v1
kind: Scenario
description: An image that cannot be pulled fails the workspace in Creating, with the kubelet's message.
target: workspace
pods:
  - containers: {workspace: {pull: {error: notFound}}}
steps:
  - create: {}
  - expect:
      phase: Creating
      cel: object.status.conditions.exists(c, c.type == 'Failed' && c.message.contains('not found'))
  - expect: {phases: [Pending, Creating, Stopping, Stopped]}
