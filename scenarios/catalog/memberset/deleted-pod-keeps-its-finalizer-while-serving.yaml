apiVersion: podsim/v1
kind: Scenario
description: A deleted pod is Terminating, and is let go only when its server has stopped.
target: memberset
pods:
  - match: {nth: 1}
    containers: {server: {onTerm: {after: 6s}}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - delete: {object: Pod}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminating, status: "True"}]}]}}, cel: "size(pods[0].metadata.finalizers) == 1", for: 3s}
  - expect: {cel: "object.status.members[0].phase == 'None'"}
  - expect: {phase: Ready, cel: "size(object.status.members[0].recentTerminations) == 1"}
