apiVersion: podsim/v1
kind: Scenario
description: A killed server is recorded with its code, and its member gets a new pod.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - kill: {container: server}
  - expect:
      phase: Ready
      cel: size(allPods) == 2 && object.status.members[0].recentTerminations.map(t, t.exitCode) == [137]
