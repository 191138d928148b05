apiVersion: podsim/v1
kind: Scenario
description: A container that the runtime forgets shows in several statuses, with no id or time, and is one termination.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - loseContainer: {}
  - expect: {phase: NotReady}
  - expect: {phase: Ready, cel: "object.status.members[0].recentTerminations.map(t, t.reason) == ['ContainerStatusUnknown']"}
