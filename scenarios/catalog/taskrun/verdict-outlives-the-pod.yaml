apiVersion: podsim/v1
kind: Scenario
description: Nothing that happens to the pod later changes a verdict.
target: taskrun
pods:
  - containers: {"step-*": {runs: [{after: 2s, exit: 0}]}}
steps:
  - create: {}
  - expect: {phase: Succeeded}
  - delete: {object: Pod, force: true}
  - expect: {phase: Succeeded, cel: size(allPods) == 1, for: 3s}
