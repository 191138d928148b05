apiVersion: podsim/v1
kind: Scenario
description: A killed container comes back, and so does the workspace.
target: devworkspace
pods:
  - containers: {tools: {runs: [{}, {readyAfter: 5s}]}}
steps:
  - create: {}
  - expect: {phase: Running}
  - kill: {}
  - expect:
      object: Pod
      cel: "object.status.containerStatuses.exists(c, [c.state, c.lastState].exists(s, has(s.terminated) && s.terminated.exitCode == 137))"
  - expect: {phase: Starting}
  - expect: {phase: Running, cel: "pods[0].status.containerStatuses[0].restartCount == 1"}
