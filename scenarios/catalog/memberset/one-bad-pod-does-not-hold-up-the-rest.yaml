apiVersion: podsim/v1
kind: Scenario
description: While one member's pod cannot be deleted, another's status is still saved.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - api: {verb: delete, resource: pods, fault: error, times: 1000}
  - exit: {pod: Pod/a-db-1, code: 1}
  - probe: {pod: Pod/a-db-3, readiness: false}
  - expect: {cel: "object.status.members[2].conditions.exists(c, c.type == 'Ready' && c.status == 'False')"}
  - probe: {pod: Pod/a-db-3, readiness: true}
  - clear: {}
  - expect: {phase: Ready}
