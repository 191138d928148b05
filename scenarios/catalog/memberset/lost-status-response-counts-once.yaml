apiVersion: podsim/v1
kind: Scenario
description: A termination whose write took effect unseen is not recorded again.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready, for: 2s}
  - api: {verb: update, resource: membersets/status, fault: lostResponse}
  - kill: {}
  - expect: {phase: Ready, cel: "size(allPods) == 2 && size(object.status.members[0].recentTerminations) == 1"}
