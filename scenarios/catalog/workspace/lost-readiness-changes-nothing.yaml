apiVersion: podsim/v1
kind: Scenario
description: Once it has been ready, a workspace stays Running whatever its probe says.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - probe: {readiness: false}
  - expect: {object: Pod, conditions: {Ready: False}}
  - expect: {phase: Running, for: 3s}
