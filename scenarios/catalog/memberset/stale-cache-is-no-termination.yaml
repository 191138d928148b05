apiVersion: podsim/v1
kind: Scenario
description: A pod that the cache has not heard of is found by a live read.
target: memberset
steps:
  - watch: {resource: pods, hold: true}
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {cel: "object.status.members[0].phase == 'Created'", for: 5s}
  - watch: {resource: pods, release: all}
  - expect: {phase: Ready, cel: "size(allPods) == 1 && size(object.status.members[0].recentTerminations) == 0"}
