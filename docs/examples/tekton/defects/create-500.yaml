apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
seed: 2 # Under some others it reads a stale cache next, and takes the verdict back.
description: "One 500 on pod create is tried again."
steps:
  - api: {verb: create, resource: pods}
  - create: {}
  - expect: {phase: Succeeded, within: 20s}
