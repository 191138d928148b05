apiVersion: podsim/v1
kind: Scenario
description: A member whose pod vanishes while it rotates stops being Ready, and is not charged.
target: memberset
pods:
  - match: {nth: 1}
    containers: {server: {onTerm: {ignore: true}}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - do: {action: rotate, member: db-1}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminating, status: "True"}, {type: Ready, status: "True"}]}]}}, cel: "object.status.members[0].phase == 'Rotating'"}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - delete: {object: Pod, force: true}
  - expect: {phase: NotReady, cel: "object.status.members[0].phase == 'None'"}
  - expect: {phase: Ready, cel: "size(object.status.members[0].recentTerminations) == 0"}
