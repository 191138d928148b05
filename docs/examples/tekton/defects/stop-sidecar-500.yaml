apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
description: "One 500 while stopping sidecars leaves the verdict alone."
steps:
  - create: {}
  - expect: {object: Pod, match: {metadata: {annotations: {tekton.dev/ready: READY}}}}
  - wait: 1s
  - api: {verb: patch, resource: pods}
  - expect: {phase: Succeeded, for: 5s}
