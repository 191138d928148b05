apiVersion: podsim/v1
kind: Scenario
description: A pod that the kubelet rejects is replaced after 15 s, without Stopping.
target: workspace
pods:
  - {match: {nth: 1}, reject: OutOfcpu}
  - containers: {workspace: {runs: [{readyAfter: 3s}]}} # or a real kubelet may report running and ready at once
steps:
  - create: {}
  - expect: {conditions: {PodRejected: True}}
  - expect: {phase: Pending, cel: size(allPods) == 1, for: 10s}
  - expect: {phases: [Pending, Creating, Initializing, Running], match: {status: {podStarts: 2}}}
  - never: {conditions: {Failed: True}}
