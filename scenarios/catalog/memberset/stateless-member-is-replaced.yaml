apiVersion: podsim/v1
kind: Scenario
description: A stateless member that fails gives way to one with a new id.
target: memberset
pods:
  - match: {name: a-db-1}
    containers: {server: {runs: [{exit: 1}]}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: false}]}}
  - expect: {cel: "object.status.members[0].phase == 'Failed'", within: 2m}
  - expect: {phase: Ready, cel: "object.status.members.map(m, m.id) == ['db-2']"}
