apiVersion: podsim/v1
kind: Scenario
description: A sidecar that has ended is not waited for, and its exit code is not the run's.
target: taskrun
pods:
  - containers: {db: {runs: [{readyAfter: 1h, after: 2s, exit: 1}]}}
steps:
  - create: {}
  - expect: {phase: Succeeded}
  - expect: {object: Pod, phase: Failed}
