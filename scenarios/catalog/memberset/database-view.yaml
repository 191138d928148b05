apiVersion: podsim/v1
kind: Scenario
description: What the database says of a member shows on the next recurring pass.
target: memberset
options: {interval: 2s}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready, for: 3s}
  - do: {action: database, member: db-1, view: maintenance}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: MemberMaintenanceMode, status: "True"}, {type: Reachable, status: "True"}]}]}}, within: 5s}
  - do: {action: database, member: db-1, view: unreachable}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: MemberMaintenanceMode, status: "False"}, {type: Reachable, status: "False"}]}]}}, within: 5s}
