apiVersion: podsim/v1
kind: Scenario
description: A failed upgrade is reported, and keeps the new image from the other members.
target: memberset
options: {failureLimit: 2}
pods:
  - match: {name: a-db-1}
    containers: {upgrade: {runs: [{after: 1s, exit: 3}]}}
steps:
  - create: {}
  - expect: {phase: Ready}
  - do: {action: upgrade}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: UpgradeFailed, status: "True"}]}, {id: db-2}, {id: db-3}]}}}
  - expect: {cel: "object.status.members.map(m, m.phase) == ['Failed', 'Created', 'Created']", for: 5s}
