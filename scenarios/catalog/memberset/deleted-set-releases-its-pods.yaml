apiVersion: podsim/v1
kind: Scenario
description: The pods of a set that is gone lose their finalizers.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - delete: {}
  - expect: {object: Pod/a-db-3, absent: true}
