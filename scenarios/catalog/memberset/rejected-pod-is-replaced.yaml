apiVersion: podsim/v1
kind: Scenario
description: A pod that the kubelet refuses has no container to tell of it, and is recorded as a whole.
target: memberset
pods:
  - {match: {nth: 1}, reject: OutOfcpu}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready, cel: "object.status.members[0].recentTerminations.map(t, t.reason) == ['OutOfcpu']"}
