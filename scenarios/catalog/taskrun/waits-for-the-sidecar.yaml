apiVersion: podsim/v1
kind: Scenario
description: No step starts until the sidecar is ready.
target: taskrun
pods:
  - containers: {db: {runs: [{readyAfter: 6s}]}}
steps:
  - create: {}
  - expect: {phase: Running, cel: "!has(pods[0].metadata.annotations) || !('podsim.test/ready' in pods[0].metadata.annotations)", for: 3s}
  - expect: {phase: Succeeded}
