apiVersion: podsim/v1
kind: Scenario
description: One of two core containers exiting 0 is a failure, though the pod goes on running.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, coreContainers: [server, agent]}]}}
  - expect: {phase: Ready}
  - exit: {code: 0, container: agent}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", reason: Failed}]}]}}}
  - expect: {phase: Ready, cel: "size(allPods) == 2 && size(object.status.members[0].recentTerminations) == 1"}
