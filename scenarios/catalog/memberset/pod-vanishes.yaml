apiVersion: podsim/v1
kind: Scenario
description: A pod that goes while the controller is down is charged once, and made again.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - controller: {action: stop}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - delete: {object: Pod, force: true}
  - controller: {action: start}
  - expect:
      match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", reason: PodGone}, {type: Ready, status: "False"}, {type: Serving, status: "False"}]}]}}
      cel: "object.status.members[0].phase == 'None'"
  - expect: {phase: Ready, cel: "size(object.status.members[0].recentTerminations) == 1"}
