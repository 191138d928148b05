apiVersion: podsim/v1
kind: Scenario
description: The workspace is Unknown only while its pod is, and resumes where it was.
target: workspace
pods:
  - containers: {workspace: {runs: [{readyAfter: 3s}]}} # or a real kubelet may report running and ready at once
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: down, of: Pod}
  - patch: {object: Pod, subresource: status, merge: {status: {phase: Unknown}}}
  - expect: {phase: Unknown}
  - patch: {object: Pod, subresource: status, merge: {status: {phase: Running}}}
  - expect: {phases: [Pending, Creating, Initializing, Running, Unknown, Running]}
  - node: {action: up, of: Pod}
