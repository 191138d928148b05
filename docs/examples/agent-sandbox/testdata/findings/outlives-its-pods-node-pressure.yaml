apiVersion: podsim/v1
kind: Scenario
name: outlives-its-pods-node-pressure
description: "Removing a pod that has ended, as a cluster may, changes nothing."
seed: 1
checks: [outlives-its-pods]
expectFailure: outlives-its-pods
steps:
  - create: {}
  - wait: 5s
  - node: {action: pressure, resource: memory}
  - node: {action: relieve}
