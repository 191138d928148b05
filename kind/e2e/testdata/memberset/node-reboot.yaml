apiVersion: podsim/v1
kind: Scenario
description: A reboot is recorded as 255, and the member gets a new pod.
target: memberset
nodes: 1
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - node: {action: reboot, of: Pod}
  - expect:
      phase: Ready
      cel: size(allPods) == 2 && object.status.members[0].recentTerminations.map(t, t.exitCode) == [255]
      within: 2m
