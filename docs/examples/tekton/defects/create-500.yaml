apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
description: "One 500 on pod create is tried again."
steps:
  - api: {verb: create, resource: pods}
  - create: {}
  - expect: {phase: Succeeded, within: 20s}
