apiVersion: podsim/v1
kind: Scenario
description: After three replacements have been rejected too, the workspace fails.
target: workspace
options: {podRetryDelay: 1s}
pods:
  - reject: NodeAffinity
steps:
  - create: {}
  - expect:
      phases: [Pending, Stopping, Stopped]
      match: {status: {podStarts: 4, conditions: [{type: Failed, reason: PodRejected}]}}
      cel: size(allPods) == 4
