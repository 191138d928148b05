apiVersion: podsim/v1
kind: Scenario
description: Five terminations fail a stateful member, which stays until someone asks for another try.
target: memberset
pods:
  - images: {"podsim.test/database:1": {runs: [{exit: 1}]}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {cel: "object.status.members[0].phase == 'Failed' && size(object.status.members[0].recentTerminations) == 5", within: 2m}
  - do: {action: upgrade}
  - expect: {cel: "object.status.members[0].phase == 'Failed' && size(pods) == 0 && size(allPods) == 5", for: 3s}
  - do: {action: rotate}
  - expect: {phase: Ready}
