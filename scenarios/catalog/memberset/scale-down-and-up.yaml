apiVersion: podsim/v1
kind: Scenario
description: A falling count shuts the newest member down and removes it. Its id is not used again.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - do: {action: scale, count: 2}
  - expect: {cel: "object.status.members[2].phase == 'ShuttingDown'"}
  - expect: {phase: Ready, cel: size(object.status.members) == 2 && size(pods) == 2}
  - do: {action: scale, count: 3}
  - expect: {phase: Ready, cel: "object.status.members.map(m, m.id) == ['db-1', 'db-2', 'db-4']"}
