apiVersion: podsim/v1
kind: Scenario
description: A failed server is recorded once, and its member gets a new pod that clears the old one's conditions.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - oomKill: {pod: Pod/a-db-1}
  - expect: {phase: NotReady, match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", reason: Failed}, {type: Serving, status: "False"}]}, {id: db-2}, {id: db-3}]}}}
  - expect:
      phase: Ready
      cel: >-
        size(allPods) == 4 && !object.status.members[0].conditions.exists(c, c.type == 'Terminated') &&
        object.status.members[0].recentTerminations.map(t, [t.container, t.reason, string(t.exitCode)]) == [['server', 'OOMKilled', '137']]
  - expect: {object: {kind: Event, name: "a.*"}, match: {reason: PodGone}}
