apiVersion: podsim/v1
kind: Scenario
description: A pod that is gone without having been seen to stop fails the workspace, and has no successor.
target: workspace
pods:
  - containers: {workspace: {runs: [{readyAfter: 3s}]}} # or a real kubelet may report running and ready at once
steps:
  - create: {}
  - expect: {phase: Running}
  - controller: {action: stop}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - delete: {object: Pod, force: true}
  - controller: {action: start}
  - expect:
      phases: [Pending, Creating, Initializing, Running, Stopping, Stopped]
      match: {status: {conditions: [{type: Failed, reason: PodVanished}]}}
  - never: {cel: size(allPods) > 1}
