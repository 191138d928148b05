apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
name: one-head
description: A RayCluster never has two live head pods.
seed: 1
steps:
  - api: {verb: create, resource: pods, fault: lostResponse}
  - create: {}
  - expect: {object: Pod}
