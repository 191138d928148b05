apiVersion: podsim/v1
kind: Scenario
description: Under Always a single exit is counted and left to the kubelet.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {phase: Ready}
  - exit: {code: 1}
  - expect: {phase: NotReady}
  - expect: {phase: Ready, cel: "size(allPods) == 1 && size(object.status.members[0].recentTerminations) == 1", for: 3s}
