apiVersion: podsim/v1
kind: Scenario
description: A failed init container is named before any step.
target: taskrun
pods:
  - containers: {prepare: {runs: [{after: 1s, exit: 5}]}}
steps:
  - create: {}
  - expect:
      phases: [Pending, Failed]
      cel: object.status.conditions[0].message.startsWith('init container "prepare" exited with code 5')
