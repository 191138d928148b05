apiVersion: podsim/v1
kind: Scenario
description: A termination is forgotten after its time, and is not recorded again from the pod's last state.
target: memberset
options: {retention: 10s, failureWindow: 5s, crashWindow: 5s, interval: 2s}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {phase: Ready}
  - exit: {code: 1}
  - expect: {cel: "size(object.status.members[0].recentTerminations) == 1", for: 6s}
  - expect: {cel: "size(object.status.members[0].recentTerminations) == 0", for: 5s}
