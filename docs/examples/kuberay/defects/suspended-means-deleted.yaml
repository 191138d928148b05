apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
name: suspended-means-deleted
description: Suspended before the cache has the new pods, the cluster runs for ever.
steps:
  - watch: {resource: pods, lag: 10s}
  - create: {}
  - expect: {object: Pod}
  - do: suspend
  - wait: 20s
