apiVersion: podsim/v1
kind: Scenario
description: Under Always two exits within 30 s end the pod.
target: memberset
pods:
  - match: {nth: 1}
    containers: {server: {runs: [{after: 3s, exit: 1}]}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", message: Container server exited twice within 30s}]}]}}}
  - expect: {phase: Ready, cel: "size(allPods) == 2 && size(object.status.members[0].recentTerminations) == 2"}
