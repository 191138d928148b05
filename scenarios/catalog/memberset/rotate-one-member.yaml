apiVersion: podsim/v1
kind: Scenario
description: A rotation gives one member a new pod, once, and keeps its id.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - do: {action: rotate, member: db-2}
  - expect: {cel: "object.status.members.map(m, m.phase) == ['Created', 'Rotating', 'Created']"}
  - expect: {phase: Ready, cel: "size(allPods) == 4 && object.status.members.map(m, m.id) == ['db-1', 'db-2', 'db-3']", for: 3s}
